"""A loopback server that records what is sent to it, and programs that record how they were called."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def recording_server(status, body=b"", headers=None):
    """Yields its `host:port`, and the list of the paths and bodies that it gets. Their headers go in `headers`."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            received.append((self.path, self.rfile.read(int(self.headers.get("content-length", 0)))))
            if headers is not None:
                headers.append(self.headers)
            self.send_response(status)
            self.send_header("content-length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        do_GET = do_POST = do_CONNECT = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield f"127.0.0.1:{server.server_port}", received
        finally:
            server.shutdown()


def stand_in(folder, name, script=""):
    """Puts a program in the folder that appends its command line to `calls` there, then runs the script."""
    folder.mkdir(exist_ok=True)
    (folder / name).write_text(f'#!/bin/sh\necho "{name} $*" >>"{folder}/calls"\n{script}\n')
    (folder / name).chmod(0o755)
    return folder / "calls"
