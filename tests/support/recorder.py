"""A loopback server that records what is sent to it, and programs that record how they were called."""

import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def recording_server(status):
    """Yields its `host:port`, and the list of the paths and bodies that it gets."""
    received = []

    class Handler(BaseHTTPRequestHandler):
        def answer(self):
            received.append((self.path, self.rfile.read(int(self.headers.get("content-length", 0)))))
            self.send_response(status)
            self.send_header("content-length", "0")
            self.end_headers()

        do_GET = do_POST = do_CONNECT = answer

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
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
