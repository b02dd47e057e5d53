import io
import zipfile

import pytest
from PIL import Image

from annotation_app.domain import proposals
from annotation_app.domain.importing import images
from annotation_app.models import Item
from proxy_tasks.errors import InputError
from tests.app.builders import Person, picture, rows


def owner_of(thing):
    words = [
        ("She", "she", "PRON", 2, "nsubj"),
        ("owns", "own", "VERB", 0, "root"),
        (thing, thing, "NOUN", 2, "obj"),
    ]
    lines = (f"{n}\t{w[0]}\t{w[1]}\t{w[2]}\t_\t_\t{w[3]}\t{w[4]}\t_\t_\n" for n, w in enumerate(words, 1))
    return "".join(lines) + "\n"


def zipped(files, members):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, member in members.items():
            archive.writestr(name, member)
    return files.write(content.getvalue(), "images.zip")


def shown_image(study):
    person = Person(study)
    person.next()
    return Image.open(io.BytesIO(b"".join(person.get(f"image/{person.offer['lease']}").streaming_content)))


@pytest.fixture
def study(files):
    return files.study(0, task="possession")


def test_an_image_comes_from_a_zip_however_its_path_is_spelled(files, study):
    archive = zipped(
        files, {"all/a/Cup.PNG": picture(size=(5, 7)), "all/b/cup.png": picture(), "../x.png": b""}
    )
    assert files.load_with_image(study, archive, name="a\\cup.png")["images"] == 1
    assert shown_image(study).size == (5, 7)


def test_an_image_comes_from_a_folder_upright_and_without_its_metadata(files, study):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "the photographer"
    (files.folder / "photos").mkdir()
    files.write(picture(size=(3200, 800), format="JPEG", exif=exif), "photos/cup.jpg")
    files.load_with_image(study, files.folder / "photos", name="cup.jpg")
    shown = shown_image(study)
    assert (shown.size, dict(shown.getexif())) == ((400, 1600), {})


@pytest.mark.parametrize(
    ("members", "cause"),
    [
        ({"other.png": picture()}, "is missing"),
        ({"cup.png": b"<svg onload='alert(1)'/>"}, "is not a whole JPEG"),
        ({"cup.png": picture(size=(90, 90))[:-40]}, "is not a whole JPEG"),
        ({"cup.png": picture(size=(101, 100))}, "pixels"),
        ({"cup.png": bytes(2**20 + 1)}, "larger than"),
        ({"a/cup.png": picture(), "b/cup.png": picture()}, "any of 2 files"),
    ],
    ids=["missing", "markup", "cut short", "pixels", "bytes", "ambiguous"],
)
def test_a_bad_image_is_refused_with_its_row(files, study, members, cause, monkeypatch):
    monkeypatch.setattr(images, "MOST_PIXELS", 10_000)
    monkeypatch.setattr(images, "LARGEST_FILE", 2**20)
    with pytest.raises(InputError, match=f"row 2: the image “cup.png” .*{cause}"):
        files.load_with_image(study, zipped(files, members))
    assert not Item.objects.exists()


def test_an_image_is_served_only_to_someone_who_was_given_its_item(files, study):
    files.load_with_image(study)
    holder = Person(study)
    holder.next()
    for other in (Person(study), Person(files.study(slug="other"))):
        assert other.get(f"image/{holder.offer['lease']}").status_code == 404


def test_an_image_cannot_be_swapped_under_existing_items(files, study):
    files.load_with_image(study)
    assert files.load_with_image(study)["items_known"] == 1
    with pytest.raises(InputError, match="differs"):
        files.load_with_image(study, files.write(picture("blue"), "cup.png"))


def test_candidates_reach_annotators_only_once_accepted(files, signed_in):
    lead = signed_in("lead")
    study = files.study(0, task="possession", leads=[lead.user])
    parsed = owner_of("boats") + owner_of("doubts") + owner_of("goats")
    assert files.load(study, "items", parsed, "a.conllu") == {"proposed": 3}
    person = Person(study)
    assert (person.next(), rows(study, "gold")) == (None, [])
    boats, doubts, _ = (item_id for item_id, _ in lead.get("/studies/study/items/review/").context["rows"])
    lead.post("/studies/study/items/review/", {"shown": [boats, doubts], "keep": [boats]})
    assert files.load(study, "items", parsed, "a.conllu") == {"items_known": 3}
    assert proposals.accept_all(study) == 1
    answer = {"lower": "1 year", "upper": "9 years", "co_possession": "no"}
    assert person.finish(answer) == ["She owns boats", "She owns goats"]
    assert [(row["possessee"], row["duration"]) for row in rows(study, "gold")] == [
        ("boats", "long"),
        ("goats", "long"),
    ]
