"""Java: each Maven or Gradle module that has an application's entry point."""

import re
from collections.abc import Iterator

from septet.survey.app import App, Dependencies, first, matching, sources_of
from septet.survey.languages import spring
from septet.survey.tree import Clue, Tree, folder_of, join, upwards
from septet_schemas.survey import Evidence

_GRADLE = ("build.gradle", "build.gradle.kts")
_FRAMEWORKS = {"quarkus": r".*quarkus.*", "micronaut": r".*micronaut.*", "dropwizard": r"dropwizard-core"}
_WEB = (
    r".*(starter.(web(mvc|flux)?|jersey|data.rest|graphql|tomcat|undertow)|gateway|config.server|eureka.server"
    r"|zuul|admin.(starter.)?server|vaadin|quarkus.rest|http.server|dropwizard.core).*"
)
_DRIVERS = {
    "postgres": r"(.*[.-])?postgres(ql)?([.-](driver|client))?",
    "mysql": r".*(mysql.connector.*|(jdbc|r2dbc).mysql|mariadb.java.client)|(libs\.)?mysql",
    "mongodb": r".*(data.mongodb|mongodb.(driver|client|panache)).*",
    "redis": r".*(data.redis|jedis|lettuce|redisson|redis.client).*",
    "rabbitmq": r".*(starter.amqp|amqp.client|(spring|stream|binder).rabbit|bus.amqp).*",
    "kafka": r".*kafka.*",
}
_NOT_DECLARED = re.compile(r"<!--.*?-->|<(dependencyManagement|build|exclusions)>.*?</\1>", re.DOTALL)
_VERSION = (
    r"(?:<(?:java\.version|maven\.compiler\.(?:release|source)|release)>|JavaLanguageVersion\.of\(|jvmToolchain\("
    r"|sourceCompatibility *= *['\"]?(?:JavaVersion\.VERSION_)?)(?:1[._])?(\d+)"
)


def find(tree: Tree) -> Iterator[App]:
    # Maven goes last, and so wins in a folder that has both.
    manifests = {folder_of(path): path for name in (*_GRADLE, "pom.xml") for path in tree.named(re.escape(name))}
    for folder, manifest in manifests.items():
        sources = [p for p in sources_of(tree, folder, manifests, (".java", ".kt")) if "src/main/" in p]
        lineage = _lineage(tree, manifest)
        dependencies = {name: seen for path in reversed(lineage) for name, seen in _dependencies(tree, path).items()}
        boots = tree.find(sources, r"@SpringBootApplication|SpringApplication\.run\(|@SpringCloudApplication")
        framework = (
            Clue("spring-boot", boots.says("a Spring Boot application"))
            if boots
            else first(matching(dependencies, _FRAMEWORKS))
        )
        if not sources or not (framework or tree.find(sources, r"static void main\(|^fun main\(")):
            continue
        has_routes = tree.find(sources, r"@(Rest)?Controller\b|@Path\(|@Enable(Eureka|Config|Admin)Server")
        version = tree.find(lineage, _VERSION)
        app = App(
            folder,
            Clue("java", Evidence(file=manifest, says="a Java application")),
            sources,
            framework=framework,
            serves=bool(boots or (framework and has_routes)),
            build={**_builder(tree, manifest, lineage), "version": version and version[1]} if framework else {},
            usual_port=8080 if framework and (has_routes or matching(dependencies, {"web": _WEB})) else None,
            drivers=matching(dependencies, _DRIVERS),
            embedded=matching(dependencies, {"any": r"(.*[.-])?(h2|hsqldb|derby|sqlite.jdbc)"}).get("any"),
        )
        if boots:
            spring.apply_settings(tree, app, dependencies)
        yield app


def _lineage(tree: Tree, manifest: str) -> list[str]:
    """Its own manifest, then those of the projects that it is a module of."""
    lineage = [manifest]
    for folder in upwards(folder_of(manifest))[1:]:
        if manifest.endswith("pom.xml"):
            lineage += [hit.file for hit in [tree.find([join(folder, "pom.xml")], "<module>")] if hit]
        elif not tree.find([join(folder_of(manifest), f"settings.gradle{end}") for end in ("", ".kts")], "rootProject"):
            lineage += [path for name in _GRADLE if (path := join(folder, name)) in tree.files]
    return lineage


def _dependencies(tree: Tree, manifest: str) -> Dependencies:
    if manifest.endswith("pom.xml"):
        blocks = re.findall(r"<dependency>(.*?)</dependency>", _NOT_DECLARED.sub("", tree.text(manifest)), re.DOTALL)
        names = [
            name
            for block in blocks
            if "<scope>test" not in block
            for name in re.findall(r"<artifactId>([\w.-]+)", block)
        ]
    else:
        declared = (
            r"""\b(?:implementation|api|runtimeOnly|compile|runtime)\b[ (]*"""
            r"""(?:['"][\w.-]+:|group:.*?name: *['"]|(?=libs\.))([\w.-]+)"""
        )
        names = re.findall(declared, tree.code(manifest))
    return {name: tree.cite(manifest, name, f"depends on {name}") for name in names}


def _builder(tree: Tree, manifest: str, lineage: list[str]) -> dict[str, str]:
    if manifest.endswith("pom.xml"):
        manager, root, wrapper = "maven", folder_of(lineage[-1]), ["mvnw", ".mvn/wrapper/maven-wrapper.properties"]
    else:
        settings = tree.nearest(folder_of(manifest), "settings.gradle", "settings.gradle.kts")
        manager, root, wrapper = (
            "gradle",
            folder_of(settings or manifest),
            ["gradlew", "gradle/wrapper/gradle-wrapper.jar"],
        )
    is_wrapped = all(join(root, name) in tree.files for name in wrapper)
    return {"manager": f"{manager}-wrapper" if is_wrapped else manager, "context": root}
