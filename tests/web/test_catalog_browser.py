"""A catalogue in a real browser: served, and as a static site opened from its folder."""

import socket
import threading
from dataclasses import replace

import pytest
import uvicorn
from browser import browser  # noqa: F401
from invented_catalog import TASKS, Task, write_catalog

from cuespan.catalog.reader import CatalogReader
from cuespan.catalog.words import query_terms
from cuespan.web.catalog.app import catalog_app
from cuespan.web.catalog.site import write_site

expect = pytest.importorskip("playwright.sync_api").expect

ODD = TASKS[-1]
SORTING = [
    Task(f"sort-{year}", f"Sorting Seeds {year}", "sort seed packets", year, series="Seeds")
    for year in range(2000, 2015)
]
LONG = replace(
    TASKS[1],
    id="long %25/../?#",
    title="Long" + "o" * 200,
    asks="spell " + "a" * 200,
    year=2015,
    venue="V" * 100,
    series=None,
    topics=("t" * 100,),
    languages=("L" * 100,),
)
ALL = [*TASKS, *SORTING, LONG]


@pytest.fixture(scope="module")
def homes(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a folder")
    path = write_catalog(folder / "tasks.db", ALL)
    write_site(CatalogReader(path), folder / "site")
    server = uvicorn.Server(uvicorn.Config(catalog_app(path), log_config=None, lifespan="off"))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield {
            "served": f"http://127.0.0.1:{listener.getsockname()[1]}/",
            "static": (folder / "site" / "index.html").as_uri(),
        }
        server.should_exit = True
        thread.join()


@pytest.fixture(params=["served", "static"])
def home(request, homes):
    return homes[request.param]


@pytest.fixture(scope="module")
def tab(browser):  # noqa: F811
    expect.set_options(timeout=30_000)
    return browser.new_page()


@pytest.fixture
def page(tab, homes):
    """Fails its test on an error, a dialog or a request for anything outside."""
    faults, inside = [], tuple(home.removesuffix("index.html") for home in homes.values())
    listeners = {
        "pageerror": lambda error: faults.append(error),
        "dialog": lambda dialog: (faults.append(dialog.message), dialog.dismiss()),
        "console": lambda message: message.type == "error" and faults.append(message.text),
        "request": lambda request: request.url.startswith(inside) or faults.append(request.url),
    }
    for event, listener in listeners.items():
        tab.on(event, listener)
    tab.set_viewport_size({"width": 1200, "height": 800})
    yield tab
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    assert faults == []


def titles(page):
    return page.locator(".result:visible h3")


def tab_to(page, selector):
    for _ in range(80):
        page.keyboard.press("Tab")
        if page.evaluate("selector => document.activeElement.matches(selector)", selector):
            return
    pytest.fail(f"Tab does not reach {selector}")


def test_search_filter_and_read_by_keyboard(page, home):
    page.goto(home)
    page.keyboard.press("/")
    page.keyboard.type("abusive posts\n")
    expect(page.locator("#summary")).to_contain_text("best match first")
    expect(titles(page).first).to_contain_text("RudeEval")
    tab_to(page, "[value=Tamil]")
    page.keyboard.press("Space")
    expect(titles(page)).to_have_text([TASKS[1].title])
    expect(page.locator("[value=Tamil]")).to_be_focused()
    assert page.url == f"{home}?q=abusive+posts&language=Tamil"
    tab_to(page, ".result a")
    page.keyboard.press("Enter")
    expect(page.locator("mark")).to_have_text(TASKS[1].asks)
    tab_to(page, "#editions a")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text(TASKS[0].title)


def test_pages_chips_and_the_back_button(page, home):
    page.goto(home)
    expect(titles(page)).to_have_count(20)
    page.get_by_role("link", name="Next").click()
    expect(titles(page)).to_have_count(len(ALL) - 20)
    expect(page.locator("#summary")).to_be_focused()
    page.get_by_label("Seeds 15").click()
    expect(titles(page)).to_have_count(len(SORTING))
    page.get_by_role("link", name="Remove series Seeds").click()
    expect(titles(page)).to_have_count(20)
    page.go_back()
    expect(page.get_by_label("Seeds 15")).to_be_checked()
    page.go_back()
    expect(page.locator("#pager span")).to_have_text("Page 2 of 2")


def test_a_long_facet_opens_and_can_be_searched(page, home):
    page.goto(home)
    years = page.locator("[data-facet=year] li:visible")
    expect(years).to_have_count(6)
    page.get_by_role("button", name="Show all 22").click()
    page.keyboard.type("2003")
    expect(years).to_have_text(["2003 1"])
    years.click()
    expect(titles(page)).to_have_text(["Sorting Seeds 2003"])


def test_a_bar_and_a_card_lead_to_searches(page, home):
    page.goto(home)
    page.get_by_role("link", name="Charts").click()
    page.get_by_role("link", name="French 1").click()
    expect(titles(page)).to_have_text([TASKS[2].title])
    page.goto(f"{home}?q=C%2B%2B")
    expect(titles(page).first).to_have_text(TASKS[4].title)
    titles(page).first.get_by_role("link").click()
    page.get_by_role("link", name="Find similar tasks").click()
    expect(titles(page).first).to_have_text(TASKS[5].title)
    expect(page.locator(".chip .value")).to_have_text(TASKS[4].title)


def test_markup_stays_text(page, home):
    page.goto(f"{home}?venue=<img src=x>&q=<b>markup")
    expect(page.locator(".chip .value")).to_have_text("<img src=x>")
    expect(page.locator("#nothing")).to_be_visible()
    page.locator(".chip").click()
    page.get_by_role("link", name=ODD.title).click()
    expect(page.locator("h1")).to_have_text(ODD.title)
    expect(page.locator("mark")).to_have_text(ODD.asks)
    expect(page.get_by_role("link", name="Read the paper")).to_have_count(0)


def test_no_page_is_wider_than_a_phone(page, home):
    def width():
        page.wait_for_load_state()
        return page.evaluate("document.documentElement.scrollWidth")

    page.set_viewport_size({"width": 320, "height": 600})
    page.goto(f"{home}?venue={LONG.venue}")
    expect(titles(page)).to_be_in_viewport()
    page.get_by_text("Filters", exact=True).click()
    expect(page.get_by_label(LONG.venue)).to_be_visible()
    assert width() == 320
    titles(page).get_by_role("link").click()
    page.get_by_text("Cite as BibTeX").click()
    assert width() == 320
    page.get_by_role("link", name="Charts").click()
    expect(page.locator("#by-year")).to_be_visible()
    assert width() == 320


LOWEST_CONTRAST = """() => {
  const pen = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
  const light = (colours) => {
    for (pen.fillStyle of colours) pen.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...pen.getImageData(0, 0, 1, 1).data]
      .map((c) => ((c / 255 + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const grounds = (e) =>
    e ? [...grounds(e.parentElement), getComputedStyle(e).backgroundColor] : [];
  const hasText = (e) => [...e.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.body.querySelectorAll("*")].filter(hasText).map((e) => {
    const ratio = light([getComputedStyle(e).color]) / light(grounds(e));
    return Math.max(ratio, 1 / ratio);
  }));
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_all_text_has_the_contrast_of_wcag_aa(page, homes, scheme):
    page.emulate_media(color_scheme=scheme)
    for address in ("?language=German&language=x", "cards/rude-2022", "charts"):
        page.goto(homes["served"] + address)
        assert 4.5 <= page.evaluate(LOWEST_CONTRAST) <= 21, address


@pytest.mark.parametrize(
    "search",
    [
        "",
        "page=9",
        "metric=F1",
        "language=german&language=Chinese&year=2020-",
        "year=-2003&series=Seeds&topic=none",
    ],
)
def test_the_site_filters_as_the_server_does(page, homes, search):
    shown = []
    for home in homes.values():
        page.goto(f"{home}?{search}")
        parts = page.locator("#summary, .facet li, .chip, .result:visible, #pager:visible")
        ticked = page.locator(".facet label:has(:checked)")
        shown.append([parts.all_text_contents(), ticked.all_text_contents()])
    assert shown[0] == shown[1]


def test_the_site_spells_a_query_as_the_server_does(page, homes):
    queries = [
        "C++ c# C",
        "macro-F1",
        "Straße ØSTBY ﬁnal Łódź",
        "古诗 ไทย",
        "हिन्दी",
        "the task",
        "2021 rude-eval 2022 task 10 - 3 top 1.5",
        "ΛΌΓΟΣ",
    ]
    page.goto(homes["static"])
    terms = page.evaluate("all => all.map((query) => queryTerms(query, INDEX.common))", queries)
    assert terms == [query_terms(query) for query in queries]


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("menu translators", TASKS[2]),
        ("restau", TASKS[2]),
        ("commenting C", TASKS[5]),
        ("分词", TASKS[6]),
        ("cross-lingual", TASKS[6]),
        ("ASR", TASKS[7]),
        ('"constructor (* __proto__', None),
    ],
)
def test_the_site_finds_other_forms_of_a_word(page, homes, query, first):
    page.goto(homes["static"])
    page.get_by_label("Search the tasks").fill(query)
    page.keyboard.press("Enter")
    assert titles(page).all_text_contents()[:1] == ([first.title] if first else [])


def test_without_scripts_the_server_filters_and_the_site_lists_all(browser, homes):  # noqa: F811
    page = browser.new_page(java_script_enabled=False)
    page.goto(homes["served"])
    page.get_by_label("French").check()
    page.get_by_role("button", name="Apply the filters").click()
    expect(titles(page)).to_have_text([TASKS[2].title])
    page.goto(homes["static"])
    expect(titles(page)).to_have_count(len(ALL))
    page.close()
