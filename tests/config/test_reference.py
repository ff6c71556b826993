import tomllib

from hypothesis import given
from hypothesis import strategies as st

from controller.config.reference import PAGE, as_toml, page, parts


def test_the_page_is_up_to_date():
    assert PAGE.read_text("utf-8") == page(), "run: python -m controller.config.reference"


def test_every_setting_says_what_it_means():
    assert [(p.name, s.key) for p in parts() for s in p.settings if not s.meaning] == []


def test_a_row_gives_values_and_default():
    assert "| `decks` | whole number, 1 to 8 | `8` |" in page()
    assert '| `reveal` | `"as-drawn"`, `"hands"` | `"as-drawn"` |' in page()
    assert "| `id` | text | required |" in page()
    assert "## `[[display.staff]]`" in page()


@given(st.text())
def test_any_text_stays_text_in_toml(text):
    assert tomllib.loads(f"a = {as_toml(text)}") == {"a": text}
