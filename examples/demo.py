"""Enrol 16 people, name new photos of them, turn 8 strangers away, and label a group picture."""

import shutil
import subprocess
import sys
from pathlib import Path

from orl_faces import orl_people
from PIL import Image

OUT = Path("demo-output")


def facehull(*arguments: str) -> None:
    print(f"\n$ facehull {' '.join(arguments)}", flush=True)
    if subprocess.call([sys.executable, "-m", "facehull", *arguments], cwd=OUT):
        sys.exit(1)


def lay_out_photos() -> None:
    for made_before in ("people", "new", "labelled"):
        shutil.rmtree(OUT / made_before, ignore_errors=True)
    (OUT / "demo.db").unlink(missing_ok=True)
    (OUT / "new").mkdir(parents=True)
    for index, (name, photos) in enumerate(orl_people().items()):
        if index < 16:
            (OUT / "people" / name).mkdir(parents=True)
            for photo in photos[:5]:
                shutil.copy(photo, OUT / "people" / name)
        shutil.copy(photos[5], OUT / "new" / f"{'known' if index < 16 else 'stranger'}-{name}.pgm")
    party = Image.new("L", (4 * 150 + 40, 2 * 170 + 40), 60)
    for place, photos in enumerate(list(orl_people().values())[::3]):
        party.paste(Image.open(photos[5]), (50 + place % 4 * 150, 50 + place // 4 * 170))
    party.save(OUT / "party.png")


if __name__ == "__main__":
    lay_out_photos()
    facehull("add", "people", "--gallery", "demo.db")
    facehull("identify", "new", "--gallery", "demo.db")
    facehull("identify", "party.png", "--annotate", "labelled", "--gallery", "demo.db")
    print(f"\nThe labelled picture is {OUT / 'labelled' / 'party.jpg'}.")
