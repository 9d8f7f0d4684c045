"""An application that goes wrong in the way that its argument names. It runs in a container."""

import os
import socket
import sys
import threading
import time
import urllib.request
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path


def serve(status=200, body="", address=("0.0.0.0", 8000)):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(302 if self.path == "/away" else status)
            self.send_header("Location", "/login")
            self.end_headers()
            self.wfile.write(body.encode())

    ThreadingHTTPServer(address, Handler).serve_forever()


def work():
    time.sleep(3600)


def slow():
    """It starts only once its caller has crashed more often than a service may by itself."""
    with socket.socket(type=socket.SOCK_DGRAM) as starts:
        starts.bind(("0.0.0.0", 8000))
        for _ in range(5):
            starts.recv(1)
    serve()


def caller():
    socket.socket(type=socket.SOCK_DGRAM).sendto(b"1", ("slow", 8000))
    urllib.request.urlopen(os.environ["SLOW_URL"])
    serve()


def writes():
    Path("/logs").mkdir(exist_ok=True)
    serve()


def variable():
    print("starting with", os.environ.get("API_TOKEN"))
    serve(body=os.environ["STATION_ID"])


def reads():
    serve(body=Path("/etc/app/rules.json").read_text())


def loads_then_fails():
    end = time.monotonic() + 5
    while time.monotonic() < end:
        pass
    sys.exit("no queue")


def swallows():
    try:
        socket.create_connection(("127.0.0.1", 5432))
    except OSError as error:
        print(f"could not open 127.0.0.1:5432: {error}")
    serve()


def hangs():
    """It answers at once, and learns only later that its database does not: a full backlog leaves a client waiting."""
    threading.Thread(target=serve).start()
    with socket.create_server(("127.0.0.1", 6543), backlog=0) as full, socket.create_connection(full.getsockname()):
        try:
            socket.create_connection(full.getsockname(), timeout=12)
        except TimeoutError:
            print("database: connection timed out")


FAULTS = {
    "hangs": hangs,
    **{run.__name__: run for run in (serve, work, slow, caller, writes, variable, reads, loads_then_fails, swallows)},
    "ends": lambda: print("done"),
    "port": lambda: serve(address=("0.0.0.0", 5000)),
    "loopback": lambda: serve(address=("127.0.0.1", 8000)),
    "404": lambda: serve(404),
    "500": lambda: serve(500),
    "host": lambda: serve(400, "<h1>Bad Request (400)</h1>"),
}

if __name__ == "__main__":
    FAULTS[sys.argv[1]]()
