"""A copy of the folder of NVIDIA's archives, served on loopback."""

import hashlib
import json
import tarfile
import threading
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

PLATFORMS = ("linux-x86_64", "linux-sbsa")
# The paths in a toolkit that each component's archive holds.
COMPONENTS = {
    "libcublas": ["include/cublas*", "lib/stubs/libcublas*"],
    "libcusparse": ["include/cusparse*", "lib/stubs/libcusparse*"],
    "libcusolver": ["include/cusolver*", "lib/stubs/libcusolver*"],
    "cuda_nvcc": ["bin", "nvvm", "include/crt"],
    "cuda_cccl": ["include/cub", "include/cuda", "include/nv", "include/thrust"],
    "cuda_cudart": ["include/*", "lib/libcuda*", "lib/stubs/libcuda.so"],
}


class Handler(SimpleHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        self.path = urlsplit(self.path).path  # a proxy is sent the whole address
        if self.server.on_request(self.path) == HTTPStatus.SERVICE_UNAVAILABLE:
            self.send_error(HTTPStatus.SERVICE_UNAVAILABLE)
        else:
            super().do_GET()

    def log_message(self, *_):
        pass


class Mirror(ThreadingHTTPServer):
    def __init__(self, folder):
        folder.mkdir()
        super().__init__(("127.0.0.1", 0), partial(Handler, directory=folder))
        self.folder, self.requests, self.on_request = folder, [], lambda path: None
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def server_close(self):
        self.shutdown()
        super().server_close()

    def handle_error(self, *_):
        pass  # tests kill clients in the middle of a download

    def publish(self, release, toolkit, extra_members=()):
        """`extra_members` are TarInfo entries for the end of the last archive."""
        manifest, taken = {"release_date": "2024-01-01", "release_label": release}, set()
        for name, patterns in COMPONENTS.items():
            top = f"{name}-linux-x86_64-{release}-archive"
            path = self.folder / name / "linux-x86_64" / f"{top}.tar.xz"
            path.parent.mkdir(parents=True, exist_ok=True)
            with tarfile.open(path, "w:xz", preset=0) as archive:
                archive.addfile(tarfile.TarInfo(f"{top}/LICENSE"))
                for entry in sorted({e for p in patterns for e in toolkit.glob(p)} - taken):
                    archive.add(entry, f"{top}/{entry.relative_to(toolkit)}")
                    taken.add(entry)
                for member in extra_members if name == "cuda_cudart" else ():
                    member.name = member.name.format(top=top)
                    archive.addfile(member)
            content = path.read_bytes()
            manifest[name] = {"name": name, "license": "CUDA Toolkit", "version": release}
            entry = {
                "relative_path": str(path.relative_to(self.folder)),
                "sha256": hashlib.sha256(content).hexdigest(),
                "md5": hashlib.md5(content).hexdigest(),
                "size": str(len(content)),
            }
            manifest[name] |= dict.fromkeys(PLATFORMS, entry)
        (self.folder / f"redistrib_{release}.json").write_text(json.dumps(manifest))

    def publish_fake(self, machine, version, patch=1, **options):
        toolkit = machine.toolkit(version, machine.root / "published" / version, lib="lib")
        self.publish(f"{version}.{patch}", toolkit, **options)

    def downloads(self):
        return [path for path in self.requests if path.endswith(".tar.xz")]
