"""The Dockerfiles that Septet writes for adopted source, built and run."""

import pytest
import yaml

from septet.emulator import free_port
from tests.catalog.runtimes import go
from tests.support.cli import septet
from tests.support.processes import await_ok, http
from tests.support.repositories import FASTAPI, SPRING, go_main, make, snapshot, spring

pytestmark = pytest.mark.catalog

# Wrappers that stand in for the build. With CRLF, no shell finds their interpreter.
WRAPPED = {
    "mvnw": spring()
    | {
        "mvnw": "#!/bin/sh\r\nmkdir target\r\necho built >target/shop.jar\r\necho >target/original-shop.jar\r\n",
        ".mvn/wrapper/maven-wrapper.properties": "",
    },
    "gradlew": {
        "build.gradle": "implementation 'org.springframework.boot:spring-boot-starter-web'\n",
        "src/main/java/Shop.java": SPRING,
        "gradlew": "#!/bin/sh\nmkdir -p build/libs\necho built >build/libs/a.jar\necho >build/libs/a-plain.jar\n",
        "gradle/wrapper/gradle-wrapper.jar": "",
        "gradle/wrapper/gradle-wrapper.properties": "",
    },
}


def adopt_and_build(buildah, folder, files, *stand_in):
    before = snapshot(make(folder, files | {".env": "KEY=theirs\n"}))
    septet("run", "--from-repo", folder)
    build = yaml.safe_load((folder / "platform/compose.yaml").read_text())["services"][folder.name]["build"]
    context = (folder / "platform" / build["context"]).resolve()
    config = buildah.build(context, folder.name, *stand_in, dockerfile=context / build["dockerfile"])
    assert snapshot(folder).items() > before.items()
    return config


def test_a_python_image_builds_from_utf_16_and_holds_no_env_file(buildah, tmp_path):
    port = free_port()
    source = FASTAPI + "\n@app.get('/health')\ndef well():\n    return 'well'\n"
    start = f"web: uvicorn main:app --host 127.0.0.1 --port ${{PORT:-{port}}}\n"
    files = {"requirements.txt": "fastapi\r\n".encode("utf-16"), "main.py": source, "Procfile": start}
    config = adopt_and_build(buildah, tmp_path / "adopted", files)
    with buildah.running("adopted", config["Cmd"], {}) as container:
        await_ok(f"http://127.0.0.1:{port}/health")
        container.run(*config["Healthcheck"]["Test"][1:])
        assert container.run("id", "-u") == "10001"
        assert not {".env", "platform"} & set(container.run("ls", "-A").split())


@pytest.mark.parametrize("wrapper", WRAPPED)
def test_a_wrapper_with_crlf_or_no_run_bit_is_mended_in_the_image(buildah, tmp_path, wrapper):
    adopt_and_build(buildah, tmp_path / wrapper, WRAPPED[wrapper])
    with buildah.running(wrapper, ["sleep", "60"], {}) as container:
        assert container.run("cat", "app.jar") == "built"


def test_a_go_image_builds_the_main_package_that_serves(buildah, tmp_path):
    port, stand_in = free_port(), go.stand_in()
    files = {
        "go.mod": "module a\n",
        "cmd/api/main.go": go_main(body=f'http.ListenAndServe("127.0.0.1:{port}", http.FileServer(http.Dir(".")))'),
    }
    config = adopt_and_build(buildah, tmp_path / "server", files, stand_in.volumes, stand_in.environment)
    with buildah.running("server", config["Cmd"], {}):
        await_ok(f"http://127.0.0.1:{port}/")
        assert http(f"http://127.0.0.1:{port}/go.mod") == (200, "module a\n")
