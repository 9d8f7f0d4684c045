"""The network between a starter and a real server, which a test can cut or freeze without restarting that server."""

import select
import socket
import threading
from contextlib import contextmanager, suppress

HOST = "127.0.0.1"


class Relay:
    def __init__(self, server_port):
        self._server_port = server_port
        self._flowing = threading.Event()
        self._flowing.set()
        self._sockets = []
        # Bound but not listening: connections are refused, and nothing else can take the port during a cut.
        self._holder = self._bound(0)
        self.port = self._holder.getsockname()[1]
        self.sent, self.received = bytearray(), bytearray()

    @staticmethod
    def _bound(port):
        bound = socket.socket()
        bound.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEPORT, 1)
        bound.bind((HOST, port))
        return bound

    def connect(self):
        listener = self._bound(self.port)
        listener.listen(128)
        self._sockets.append(listener)
        threading.Thread(target=self._accept, args=[listener, self._sockets], daemon=True).start()

    def cut(self):
        sockets, self._sockets = self._sockets, []
        for open_socket in sockets:
            with suppress(OSError):
                open_socket.shutdown(socket.SHUT_RDWR)

    def close(self):
        self.cut()
        self._holder.close()

    @contextmanager
    def frozen(self):
        self._flowing.clear()
        try:
            yield
        finally:
            self._flowing.set()

    def _accept(self, listener, sockets):
        with listener, suppress(OSError):
            while True:
                client, _ = listener.accept()
                sockets.append(client)
                threading.Thread(target=self._carry, args=[client], daemon=True).start()

    def _carry(self, client):
        # Kafka tells its clients where to connect next: its host, followed by its port in four bytes.
        advertised, ours = (HOST.encode() + port.to_bytes(4) for port in (self._server_port, self.port))
        with client, suppress(OSError), socket.create_connection((HOST, self._server_port)) as server:
            while True:
                source = select.select([client, server], [], [])[0][0]
                self._flowing.wait()
                if not (data := source.recv(1 << 16)):
                    return
                if source is client:
                    self.sent += data
                    server.sendall(data)
                else:
                    self.received += data
                    client.sendall(data.replace(advertised, ours))
