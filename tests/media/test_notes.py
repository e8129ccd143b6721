"""Which of other programs' files are about a photo, and what they say."""

import io
import struct

import numpy as np
import pytest
from PIL import ExifTags, Image, ImageOps

from facehull.media import raw
from facehull.media.metadata.notes import NoteReader
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.metadata.takeout import JsonFiles
from facehull.media.times import time_in_name

LONG = "Screenshot_2019-07-14-10-15-00-123_com.example.app"
TAKEOUT = {
    "IMG_1.jpg": "IMG_1.jpg.supplemental-metadata.json",
    "IMG_1-edited.jpg": "IMG_1.jpg.supplemental-metadata.json",
    "IMG_1-modifie\u0301.jpg": "IMG_1.jpg.supplemental-metadata.json",
    "IMG_1.MP4": "IMG_1.jpg.supplemental-metadata.json",
    "IMG_1(1).jpg": "IMG_1.jpg.supplemental-metadata(1).json",
    "IMG_1-edited(1).jpg": "IMG_1.jpg.supplemental-metadata(1).json",
    "IMG_1(2).jpg": None,
    "IMG_1.png": None,
    "IMG_10.jpg": None,
    "old.JPG": "old.jpg.json",
    "old(1).JPG": "old.jpg(1).json",
    "own(1).jpg": "own(1).jpg.supplemental-metadata.json",
    "bare.jpg": "bare.json",
    "PXL_20190714_101500000.PORTRAIT.jpg": "PXL_20190714_101500000.PORTRAIT.jpg.supplement.json",
    "PXL_1.MP": "PXL_1.MP.jpg.supplemental-metadata.json",
    f"{'x' * 41}.jpg": f"{'x' * 41}.jpg..json",
    f"{'y' * 43}.jpg": f"{'y' * 43}.jp.json",
    f"{LONG[:47]}.jpg": f"{LONG[:46]}.json",
    f"{LONG[:47]}(1).jpg": f"{LONG[:46]}(1).json",
}
XMP = (
    "<x:xmpmeta xmlns:x='adobe:ns:meta/'><rdf:RDF xmlns:rdf='http://www.w3.org/1999/02/22-rdf-syntax-ns#'>"
    "<rdf:Description xmlns:photoshop='http://ns.adobe.com/photoshop/1.0/' {}/></rdf:RDF></x:xmpmeta>"
)


@pytest.mark.parametrize("photo", TAKEOUT)
def test_takeouts_cut_and_numbered_names(photo):
    listed = JsonFiles(filter(None, TAKEOUT.values()))
    assert listed.of(photo, is_clip=".MP" in photo) == TAKEOUT[photo]


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("IMG-20190714-WA0003", "2019-07-14T00:00:00"),
        ("PXL_20190714_101500123.PORTRAIT", "2019-07-14T10:15:00"),
        ("IMG20190714101500", "2019-07-14T10:15:00"),
        ("WhatsApp Image 2019-07-14 at 10.15.00", "2019-07-14T10:15:00"),
        ("signal-2019-07-14-101500", "2019-07-14T10:15:00"),
        ("1965.07.14 wedding 12", "1965-07-14T00:00:00"),
        ("20190714_987654", "2019-07-14T00:00:00"),
        ("FB_IMG_2019071410150", None),
        ("DSC20191314", None),
        ("20990714", None),
        ("14-07-2019", None),
    ],
)
def test_a_date_in_a_name(name, time):
    assert time_in_name(name) == time


@pytest.mark.parametrize(
    ("files", "claim", "owners"),
    [
        ("a.jpg", "", "a.jpg"),
        ("a.jpg a.CR2", "", "a.CR2"),
        ("a.jpg a.CR2", "JPEG", "a.jpg"),
        ("a.jpg", "CR2", ""),
        ("a.dng a.CR2", "", ""),
        ("a.dng a.CR2", "cr2", "a.CR2"),
        ("a.heic a.mov", "", "a.heic"),
        ("a.mov", "", "a.mov"),
    ],
)
def test_whose_a_sidecar_without_a_suffix_is(tmp_path, files, claim, owners):
    (tmp_path / "a.xmp").write_text(XMP.format(claim and f"photoshop:SidecarForExtension='{claim}'"))
    for name in files.split():
        (tmp_path / name).touch()
    assert [name for name in files.split() if Sidecars().xmp_of(str(tmp_path / name))] == owners.split()


def notes_on(path):
    return NoteReader(Sidecars()).read(str(path), is_clip=False)


@pytest.mark.parametrize("orientation", range(1, 9))
def test_picasas_boxes_are_on_the_stored_picture(tmp_path, orientation):
    pixels, exif = np.zeros((64, 128), np.uint8), Image.Exif()
    pixels[8:32, :32], exif[ExifTags.Base.Orientation] = 255, orientation
    Image.fromarray(pixels).save(tmp_path / "Zoë [1].png", exif=exif)
    lines = ["[Contacts2]", "0a=Zoë = 100%;z@example.org;", "[zoe\u0308 [1].PNG]", "star=yes", "stray"]
    lines += ["faces=rect64(200040008000),a;rect64(c000c000ffffffff),ffffffffffffffff"]
    (tmp_path / ".picasa.ini").write_text("\r\n".join(lines), "utf-8-sig")
    upright = ImageOps.exif_transpose(Image.open(tmp_path / "Zoë [1].png"))
    (region,) = notes_on(tmp_path / "Zoë [1].png").regions
    assert (region.name, (region.box * (upright.size * 2)).round().tolist()) == ("Zoë = 100%", [*upright.getbbox()])


def test_picasas_contacts_may_be_listed_further_up(tmp_path):
    (folder := tmp_path / "2009/trip").mkdir(parents=True)
    Image.new("L", (8, 8)).save(photo := folder / "a.jpg")
    (folder / "Picasa.ini").write_text("[a.jpg]\nfaces=rect64(20004000),1;rect64(8000800090009000),2")
    (folder.parent / ".picasa.ini").write_text("[Contacts2]\n1=Ada;;")
    notes, stamp = notes_on(photo), Sidecars().stamp(str(photo))
    assert [region.name for region in notes.regions] == ["Ada"] and "contacts.xml" in notes.problems[0]
    (tmp_path / "contacts.xml").write_text('<contacts><contact id="2" name="Bob &amp; Co"/></contacts>')
    assert [region.name for region in notes_on(photo).regions] == ["Ada", "Bob & Co"]
    assert Sidecars().stamp(str(photo)) != stamp


@pytest.mark.parametrize("kind", ["TIFF", "ORF", "RAF", "CR3"])
def test_a_raw_files_time_is_when_it_was_taken(kind):
    exif, taken = Image.Exif(), "2019:06:06 07:29:51"
    exif[ExifTags.Base.DateTime] = "2019:06:06 05:15:13"
    (exif if kind == "CR3" else exif.get_ifd(ExifTags.IFD.Exif))[ExifTags.Base.DateTimeOriginal] = taken
    tiff = exif.tobytes().removeprefix(b"Exif\0\0")
    content = {
        "TIFF": tiff,
        "ORF": b"MMOR" + tiff[4:],
        "RAF": b"FUJIFILMCCD-RAW " + bytes(144) + b"\xff\xd8\xff\xe1\0\0Exif\0\0" + tiff,
        "CR3": b"\0\0\0\x18ftypcrx " + bytes(99) + struct.pack(">I", len(tiff) + 8) + b"CMT2" + tiff,
    }
    assert raw._time_and_xmp(io.BytesIO(content[kind]))[0] == taken
