import shutil

import numpy as np
import pillow_heif
import pytest
from helpers import names, run, side_by_side
from PIL import Image, ImageOps

import facehull
from facehull import Gallery
from facehull.media.metadata import xmp, xmp_writer
from facehull.media.metadata.notes import NoteReader
from facehull.media.metadata.regions import Region, face_in
from facehull.media.metadata.sidecar_files import Sidecars
from facehull.media.times import Dating

LIGHTROOM = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"
 xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#">
<!-- kept -->
<r:Regions rdf:parseType="Resource"><r:RegionList><rdf:Bag><rdf:li rdf:parseType="Resource">
<r:Name>Zoë</r:Name><r:Type>Face</r:Type>
<r:Area rdf:parseType="Resource"><a:x>0.26</a:x><a:y>0.52</a:y><a:w>0.25</a:w><a:h>0.5</a:h></r:Area>
</rdf:li></rdf:Bag></r:RegionList></r:Regions></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


AS_RELEASED = (
    '<?xml version="1.0" encoding="utf-8"?><x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/'
    '1999/02/22-rdf-syntax-ns#"><rdf:Description rdf:about=""><mwg-rs:Regions xmlns:mwg-rs="http://www.metadataworking'
    'group.com/schemas/regions/" rdf:parseType="Resource"><mwg-rs:RegionList><rdf:Bag><rdf:li><rdf:Description mwg-rs:'
    'Name="Wrong" mwg-rs:Type="Face"><mwg-rs:Area xmlns:stArea="http://ns.adobe.com/xmp/sType/Area#" stArea:x="0.25000'
    '0" stArea:y="0.500000" stArea:w="0.300000" stArea:h="0.600000" stArea:unit="normalized"/></rdf:Description>'
    "</rdf:li></rdf:Bag></mwg-rs:RegionList></mwg-rs:Regions></rdf:Description></rdf:RDF></x:xmpmeta>"
)
LEFT, RIGHT = np.array([0.1, 0.2, 0.4, 0.8]), np.array([0.6, 0.2, 0.9, 0.8])


def write(photo, *faces):
    """The sidecar, if it has changed."""
    return min(xmp_writer.write_regions(str(photo), [Region(*face) for face in faces], Sidecars()), default=None)


def read(photo):
    return xmp.read_regions(str(photo), Sidecars())


def tagged(sidecar):
    return [tag.name for tag in xmp.Packet.of(sidecar).tags()]


def regions_in(tags):
    return [region.get("Name") for region in tags["RegionInfo"]["RegionList"]]


def edit(sidecar, old, new):
    assert old in sidecar.read_text("utf-8")
    sidecar.write_text(sidecar.read_text("utf-8").replace(old, new, 1), "utf-8")


@pytest.fixture
def blank(tmp_path):
    Image.new("L", (80, 40)).save(tmp_path / "a.jpg")
    return tmp_path / "a.jpg"


@pytest.fixture
def couple(tmp_path, orl):
    (tmp_path / "photos").mkdir()
    Image.fromarray(side_by_side(orl[1][5], orl[0][5])).save(tmp_path / "photos/a.jpg")
    return tmp_path / "photos/a.jpg", tmp_path / "photos/a.jpg.xmp"


def said(gallery, photo):
    faces = sorted(gallery.group(photo).files[0].appearances, key=lambda seen: seen.face.box)
    return [(seen.name, seen.label) for seen in faces]


def test_a_sidecar_keeps_what_it_holds_and_enrols_its_regions(neural_gallery, tmp_path, orl):
    photo, sidecar = tmp_path / "a.jpg", tmp_path / "a.xmp"
    Image.fromarray(side_by_side(orl[9][0], orl[0][5])).save(photo)
    sidecar.write_text(LIGHTROOM, encoding="utf-8")
    original = photo.read_bytes()
    assert run("add", photo, "--names-from-xmp", "--gallery", neural_gallery).stdout.split()[-2:] == ["Zoë", "1"]
    with Gallery(neural_gallery) as gallery:
        assert names(gallery, orl[9][1]) == ["Zoë"]
        gallery.rename("p0", 'A & "B" <c>\ufffe')
    assert "Wrote 1 sidecar" in run("group", photo, "--xmp", "--gallery", neural_gallery).stderr
    assert tagged(sidecar) == ["Zoë", 'A & "B" <c>\ufffd']
    assert 'xmp:Rating="5"' in sidecar.read_text("utf-8") and "<!-- kept -->" in sidecar.read_text("utf-8")
    assert photo.read_bytes() == original
    assert "Wrote 0 sidecars" in run("group", photo, "--xmp", "--gallery", neural_gallery).stderr


def test_own_names_follow_the_library_and_are_never_taken_as_labels(neural_gallery, couple, exiftool):
    photo, sidecar = couple
    run("find", "p0", photo.parent, "--xmp", "--gallery", neural_gallery)
    assert tagged(sidecar) == ["p0"]
    with Gallery(neural_gallery) as gallery:
        gallery.rename("p0", "Ada")
        assert facehull.write_sidecars(gallery, photo.parent).written == (str(sidecar),)
        tags = exiftool(sidecar)
        assert sorted(regions_in(tags)) == sorted(tags["Subject"]) == sorted(tags["PersonInImage"]) == ["Ada", "p1"]
        assert said(gallery, photo) == [("p1", None), ("Ada", None)]
        gallery.reject("Ada", photo)
    run("find", "Ada", photo, "--xmp", "--gallery", neural_gallery)
    assert tagged(sidecar) == ["p1"] and "Ada" not in sidecar.read_text()
    with Gallery(neural_gallery) as gallery:
        gallery.remove("p1")
        facehull.write_sidecars(gallery, photo.parent)
    assert "p1" not in sidecar.read_text() and "RegionInfo" not in exiftool(sidecar)


def test_a_name_that_the_user_changes_in_the_sidecar_is_a_label_once(neural_gallery, couple):
    photo, sidecar = couple
    with Gallery(neural_gallery) as gallery:
        gallery.name("p0", faces=[gallery.find("p0", photo.parent)[0].appearances[0].id])
        facehull.write_sidecars(gallery, photo.parent)
        edit(sidecar, "Name>p0<", "Name>Twin<")
        assert gallery.index().tagged == 1 and said(gallery, photo) == [("p1", None), ("Twin", "is")]
        assert gallery.undo().action == "take face tags"
        facehull.write_sidecars(gallery, photo.parent)
        assert said(gallery, photo)[1] == ("p0", "is") and sorted(tagged(sidecar)) == ["Twin", "p1"]
        edit(sidecar, "Name>Twin<", "Name>p2<")
        assert said(gallery, photo)[1] == ("p2", "is")


def test_a_tag_does_not_overrule_an_earlier_label_or_undo_a_merge(neural_gallery, couple):
    photo, sidecar = couple
    with Gallery(neural_gallery) as gallery:
        gallery.hide(faces=[gallery.find("p1", photo)[0].appearances[0].id])
        sidecar.write_text(LIGHTROOM, encoding="utf-8")
        assert said(gallery, photo) == [(None, "hidden"), ("p0", None)]
        gallery.merge("p0", "p3")
        sidecar.write_text(LIGHTROOM.replace("0.26", "0.71").replace("Zoë", "P0"), encoding="utf-8")
        assert said(gallery, photo) == [(None, "hidden"), ("p3", "is")]


def test_a_broken_sidecar_does_not_fail_the_index(neural_gallery, couple):
    couple[1].write_text("<x")
    assert "a.jpg.xmp is not valid XMP" in run("index", couple[0].parent, "--gallery", neural_gallery).stderr


def test_a_region_that_the_user_deletes_stays_deleted(blank):
    sidecar = write(blank, ("Ada", LEFT))
    edit(sidecar, ">Face<", ">Pet<")
    write(blank, ("Ada", LEFT), ("Bob", RIGHT))
    assert tagged(sidecar) == ["Bob"] and write(blank, ("Ada", LEFT), ("Bob", RIGHT)) is None
    assert '"Ada"' not in write(blank, ("", LEFT), ("Bob", RIGHT)).read_text()


def test_a_face_that_another_program_tagged_gets_its_keyword(blank, exiftool):
    blank.with_name("a.xmp").write_text(LIGHTROOM, encoding="utf-8")
    assert exiftool(write(blank, ("Zoë", LEFT)))["Subject"] == ["Zoë"] and write(blank, ("Zoë", LEFT)) is None


def test_own_regions_are_known_after_another_program_has_written_them_anew(blank, exiftool):
    sidecar = write(blank, ("Ada", LEFT))
    exiftool(
        "-overwrite_original",
        "-RegionInfo={RegionList=[{Name=Ada,Type=Face,Area={X=0.25,Y=0.5,W=0.31,H=0.6}}]}",
        "-RegionInfoMP={Regions=[{PersonDisplayName=Ada,Rectangle=0.1|, 0.2|, 0.3|, 0.6}]}",
        sidecar,
    )
    assert tagged(sidecar) == ["Ada", "Ada"] and read(blank) == []
    exiftool("-overwrite_original", "-tagsfromfile", sidecar, "-xmp", blank)
    assert regions_in(exiftool(blank)) == ["Ada"]
    assert tagged(write(blank, ("Bob", LEFT))) == ["Bob"] and read(blank) == []


def test_the_regions_of_the_first_release_are_own(blank):
    blank.with_name("a.jpg.xmp").write_text(AS_RELEASED)
    assert read(blank) == [] and tagged(write(blank, ("", LEFT), ("Ada", RIGHT))) == ["Ada"]


def test_named_regions_come_first_and_an_unnamed_one_is_given_back(blank):
    (sidecar := blank.with_name("a.jpg.xmp")).write_text(LIGHTROOM.replace("Zoë", ""))
    assert tagged(write(blank, ("", LEFT), ("Bob", RIGHT))) == ["Bob", ""]
    assert sorted(tagged(write(blank, ("Ada", LEFT), ("Bob", RIGHT)))) == ["Ada", "Bob"]
    write(blank, ("", LEFT), ("", RIGHT))
    assert tagged(sidecar) == [""] and "facehull:" not in sidecar.read_text()


@pytest.mark.parametrize("sidecar", [None, "-xmp:Label=Red"])
def test_what_the_photo_holds_stays_visible(blank, exiftool, sidecar):
    region = "-RegionInfo={RegionList=[{Name=Dad,Type=Face,Area={X=0.75,Y=0.5,W=0.3,H=0.6}}]}"
    exiftool("-overwrite_original", "-iptc:Keywords=sea", "-iptc:Keywords=ada", "-exif:Rating=4", region, blank)
    if sidecar:
        exiftool(sidecar, f"{blank}.xmp")
    tags = exiftool(write(blank, ("Ada", LEFT), ("Bob", RIGHT)))
    assert (regions_in(tags), tags["Subject"], tags["PersonInImage"]) == (["Dad", "Ada"], ["sea", "ada"], ["Ada"])
    assert (tags.get("Rating"), tags.get("Label")) == ((None, "Red") if sidecar else (4, None))
    assert exiftool(write(blank, ("", LEFT)))["Subject"] == ["sea", "ada"]


@pytest.mark.parametrize("suffix", ["png", "jpg", "tif", "webp", "heic"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_regions_are_written_for_the_stored_picture(tmp_path, orientation, suffix):
    pillow_heif.register_heif_opener()
    stored, photo = Image.new("RGB", (160, 80)), tmp_path / f"a.{suffix}"
    stored.paste("white", (16, 8, 64, 24))
    stored.getexif()[0x0112] = orientation
    stored.save(photo, exif=stored.getexif().tobytes())
    upright = ImageOps.exif_transpose(stored)
    box = np.array(upright.getbbox()) / (upright.size * 2)
    text = (sidecar := write(photo, ("Ada", box))).read_text()
    assert 'stArea:x="0.250000" stArea:y="0.200000" stArea:w="0.300000" stArea:h="0.200000"' in text
    assert 'stDim:w="160"' in text and write(photo, ("Ada", box)) is None
    edit(sidecar, "Name>Ada<", "Name>Ann<")
    np.testing.assert_allclose(read(photo)[0].box, box, atol=1e-6)


def test_tags_from_before_a_crop_are_not_taken(blank):
    edit(write(blank, ("Ada", LEFT)), "Name>Ada<", "Name>Ann<")
    Image.new("L", (60, 40)).save(blank)
    with pytest.raises(facehull.UnreadableError, match="another shape"):
        read(blank)


@pytest.mark.parametrize(("other", "is_shared"), [("a.png", True), ("A.HEIC", True), ("a.mov", False)])
def test_a_sidecar_that_two_photos_could_claim_is_neither_s(blank, other, is_shared):
    blank.with_name(other).touch()
    blank.with_name("a.XMP").write_text(LIGHTROOM, encoding="utf-8")
    if is_shared:
        with pytest.raises(facehull.UnreadableError, match=f"may belong to {other}"):
            read(blank)
    assert write(blank, ("Bob", RIGHT)).name == ("a.jpg.xmp" if is_shared else "a.XMP")


def test_the_longest_file_name_gets_a_sidecar(blank):
    photo = blank.rename(blank.with_stem("n" * 251))
    assert write(photo, ("Ada", LEFT)) == photo.with_suffix(".xmp") and write(photo, ("Ada", LEFT)) is None


def test_a_region_means_one_face_or_none():
    assert face_in(np.array([0, 0, 0.55, 1]), [RIGHT, LEFT]) == 1
    assert face_in(np.array([0, 0, 1, 1]), [RIGHT, LEFT]) is None
    assert face_in(np.array([0, 0, 1, 1]), [LEFT / 4]) is None


@pytest.mark.parametrize("content", [LIGHTROOM[:400], '<!DOCTYPE x [<!ENTITY a "b">]><x>&a;</x>', "<other/>"])
def test_a_sidecar_that_cannot_be_understood_is_left_alone(blank, content):
    blank.with_name("a.jpg.xmp").write_text(content)
    with pytest.raises(facehull.UnreadableError, match="left as it is"):
        write(blank, ("Ada", LEFT))
    assert blank.with_name("a.jpg.xmp").read_text() == content


def test_the_awkward_sidecars(models, data, tmp_path, exiftool):
    folder = shutil.copytree(data / "awkward/xmp", tmp_path / "xmp")
    with Gallery(tmp_path / "known.db") as known:
        known.add_people(data / "awkward/people")
        for case in ("microsoft", "rotated-heic", "rotated-jpg"):
            with Gallery(tmp_path / f"{case}.db") as added, Gallery(tmp_path / f"{case}-indexed.db") as indexed:
                assert added.add_people(folder / case, names_from="xmp").enrolled == {"p01": 1}
                assert indexed.index(folder / case).tagged == 1
                for gallery in (added, indexed):
                    assert names(known, gallery.picture(gallery.faces("p01")[0].id))[0] == "p01"
        for case in ("unnamed-first", "same-stem", "embedded"):
            assert not facehull.write_sidecars(known, folder / case).problems
    tags = exiftool(folder / "embedded/a.jpg.xmp")
    assert (tags["Rating"], tags["Subject"], regions_in(tags)) == (5, ["holiday", "p01", "Dad"], ["Dad", "p01"])
    assert sorted(regions_in(exiftool(folder / "unnamed-first/a.jpg.xmp"))) == ["p01", "p02"]
    assert [regions_in(exiftool(folder / f"same-stem/a.{kind}.xmp")) for kind in ("jpg", "png")] == [["p01"], ["p02"]]
    assert (folder / "same-stem/a.xmp").read_bytes() == (data / "awkward/xmp/same-stem/a.xmp").read_bytes()


def test_what_was_only_copied_into_a_sidecar_does_not_hide_corrections_to_the_photo(blank):
    def save(name, year):
        date = f'rdf:about="" xmlns:exif="http://ns.adobe.com/exif/1.0/" exif:DateTimeOriginal="{year}-01-01"'
        packet = AS_RELEASED.replace("Wrong", name).replace("0.600000", "0.6").replace('rdf:about=""', date)
        Image.new("L", (80, 40)).save(blank, xmp=packet.encode())

    def noted():
        notes = NoteReader(Sidecars()).read(str(blank), is_clip=False)
        return [region.name for region in notes.regions], notes.times[Dating.SIDECAR]

    save("Carl", 2020)
    sidecar = write(blank, ("Carl", LEFT), ("Ada", RIGHT))
    save("Karl", 1985)
    assert noted() == (["Karl"], None)
    edit(sidecar, "2020", "1990")
    edit(sidecar, 'Name="Carl"', 'Name="Charles"')
    assert noted() == (["Charles"], "1990-01-01T00:00:00")


def test_tags_whose_import_was_undone_are_taken_again_on_request(neural_gallery, couple):
    photo, sidecar = couple
    sidecar.write_text(LIGHTROOM, encoding="utf-8")
    with Gallery(neural_gallery) as gallery:
        gallery.index(photo.parent)
        gallery.undo()
        assert (gallery.index().tagged, gallery.index(photo.parent, again=True).tagged) == (0, 1)
        gallery.reject("Zoë", photo)
        assert gallery.index(photo.parent, again=True).tagged == 0
