import numpy as np
import pytest
from helpers import names, run, side_by_side
from PIL import Image, ImageOps

import facehull
from facehull import Gallery
from facehull.media.xmp import Region, read_regions, write_regions

LIGHTROOM = """<?xpacket begin="" id="W5M0MpCehiHzreSzNTczkc9d"?>
<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
<rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmp:Rating="5"
 xmlns:r="http://www.metadataworkinggroup.com/schemas/regions/" xmlns:a="http://ns.adobe.com/xmp/sType/Area#">
<!-- kept -->
<r:Regions rdf:parseType="Resource"><r:RegionList><rdf:Bag><rdf:li rdf:parseType="Resource">
<r:Name>Zoë</r:Name><r:Type>Face</r:Type>
<r:Area rdf:parseType="Resource"><a:x>0.26</a:x><a:y>0.52</a:y><a:w>0.25</a:w><a:h>0.5</a:h></r:Area>
</rdf:li></rdf:Bag></r:RegionList></r:Regions></rdf:Description></rdf:RDF></x:xmpmeta><?xpacket end="w"?>"""


def test_a_sidecar_keeps_what_it_holds_and_enrols_its_regions(neural_gallery, tmp_path, orl):
    photo, sidecar = tmp_path / "a.jpg", tmp_path / "a.xmp"
    Image.fromarray(side_by_side(orl[9][0], orl[0][5])).save(photo)
    sidecar.write_text(LIGHTROOM, encoding="utf-8")
    original = photo.read_bytes()
    assert run("add", photo, "--names-from-xmp", "--gallery", neural_gallery).stdout.split()[-2:] == ["Zoë", "1"]
    with Gallery(neural_gallery) as gallery:
        assert names(gallery, orl[9][1]) == ["Zoë"]
        gallery.rename("p0", 'A & "B" <c>')
    assert "Wrote 1 sidecar" in run("group", photo, "--xmp", "--gallery", neural_gallery).stderr
    assert [region.name for region in read_regions(photo)] == ["Zoë", 'A & "B" <c>']
    assert 'xmp:Rating="5"' in sidecar.read_text("utf-8") and "<!-- kept -->" in sidecar.read_text("utf-8")
    assert photo.read_bytes() == original


@pytest.mark.parametrize("orientation", range(1, 9))
def test_regions_are_written_for_the_stored_picture(tmp_path, orientation):
    stored, exif = np.zeros((40, 80), np.uint8), Image.Exif()
    stored[4:12, 8:32], exif[0x0112] = 255, orientation
    Image.fromarray(stored).save(tmp_path / "a.png", exif=exif)
    upright = ImageOps.exif_transpose(Image.open(tmp_path / "a.png"))
    region = Region("Ada", np.array(upright.getbbox()) / (upright.size * 2))
    text = write_regions(tmp_path / "a.png", upright.size, [region]).read_text()
    assert (
        'stArea:x="0.250000" stArea:y="0.200000" stArea:w="0.300000" stArea:h="0.200000"' in text
        and 'stDim:w="80"' in text
    )
    np.testing.assert_allclose(read_regions(tmp_path / "a.png")[0].box, region.box, atol=1e-6)
    assert write_regions(tmp_path / "a.png", upright.size, [region]) is None


@pytest.mark.parametrize("content", [LIGHTROOM[:400], '<!DOCTYPE x [<!ENTITY a "b">]><x>&a;</x>', "<other/>"])
def test_a_sidecar_that_cannot_be_understood_is_left_alone(tmp_path, content):
    Image.new("L", (9, 9)).save(tmp_path / "a.png")
    (tmp_path / "a.png.xmp").write_text(content)
    with pytest.raises(facehull.UnreadableError, match="left as it is"):
        write_regions(tmp_path / "a.png", (9, 9), [Region("Ada", np.array([0, 0, 1.0, 1]))])
    assert (tmp_path / "a.png.xmp").read_text() == content
