"""Make the folder that the tutorial, the how-to guides and the reference work in: python tutorial_files.py FOLDER

The pictures are put together from the ORL faces, and the names are made up.
"""

import sys
from pathlib import Path

import av
from orl_faces import orl_people
from PIL import ExifTags, Image

CAST = ("Ada", "Bob", "Cy", "Dee", "Eve", "Finn")
ALBUM = {
    "2019/beach": "Ada Bob",
    "2019/garden": "Ada",
    "2019/hike": "Ada Bob Cy",
    "2019/lunch": "Cy",
    "2019/station": "Bob Dee",
    "2020/birthday": "Ada Bob",
    "2020/harbour": "Cy Ada",
}


def picture_of(photos: list[Path]) -> Image.Image:
    picture = Image.new("L", (640, 360), 60)
    for place, photo in enumerate(photos):
        picture.paste(Image.open(photo).resize((138, 168)), (320 - 100 * len(photos) + 31 + 200 * place, 96))
    return picture.convert("RGB")


def save(picture: Image.Image, path: Path, year: str = "2021") -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # With one time and one background, two pictures of a person could pass for copies.
    taken, exif = f"{year}:07:14 12:{len(list(path.parent.iterdir())):02}:00", Image.Exif()
    exif.get_ifd(ExifTags.IFD.Exif)[ExifTags.Base.DateTimeOriginal] = taken
    picture.save(path, quality=92, exif=exif)


def save_clip(shots: list[Image.Image], path: Path) -> None:
    with av.open(str(path), "w") as output:
        video = output.add_stream("libx264", rate=10, width=640, height=360)
        for shot in shots:
            for _ in range(20):
                output.mux(video.encode(av.VideoFrame.from_image(shot)))
        output.mux(video.encode())


def make(folder: Path) -> None:
    everyone = list(orl_people().items())
    photos = {name: everyone[2 * place][1] for place, name in enumerate(CAST)}
    unused = {name: iter(own) for name, own in photos.items()}
    for title, names in ALBUM.items():
        save(picture_of([next(unused[name]) for name in names.split()]), folder / "album" / f"{title}.jpg", title[:4])
    for name in ("Eve", "Finn"):
        for number in (1, 2, 3):
            save(picture_of([next(unused[name])]), folder / "people" / name / f"{number}.jpg")
    save(picture_of([photos["Bob"][5]]), folder / "selfie.jpg")
    save(picture_of([photos["Ada"][5], photos["Eve"][5]]), folder / "door.jpg")
    save_clip([picture_of([photos[name][5]]) for name in ("Ada", "Bob")], folder / "talk.mp4")
    for name, own in everyone[12:]:
        for number, photo in enumerate(own[:4], 1):
            save(Image.open(photo), folder / "faces" / name / f"{number}.jpg")


if __name__ == "__main__":
    if len(sys.argv) != 2 or Path(sys.argv[1]).exists():
        sys.exit("Name a folder that is not there yet: python examples/tutorial_files.py tutorial")
    make(Path(sys.argv[1]))
