"""Say who comes into a camera's view and who leaves it: python examples/camera.py [GALLERY] [CAMERA OR FILE]"""

import sys

import cv2

import facehull


def watch(gallery_file: str | None = None, device: str = "0") -> None:
    camera = cv2.VideoCapture(int(device) if device.isdecimal() else device)
    if not camera.isOpened():
        sys.exit(f"Cannot open camera {device}.")
    with facehull.Gallery(gallery_file) as gallery:
        stream, before = gallery.stream(), set[str]()
        while (frame := camera.read()[1]) is not None:
            # A camera's frames arrive by the clock; a file's have times of their own.
            time = None if device.isdecimal() else camera.get(cv2.CAP_PROP_POS_MSEC) / 1000
            now = {match.name or "a stranger" for match in stream.feed(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB), time)}
            for names, verb in ((before - now, "left"), (now - before, "came")):
                for name in sorted(names):
                    print(name, verb, flush=True)
            before = now


if __name__ == "__main__":
    watch(*sys.argv[1:])
