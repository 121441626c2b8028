"""What the tests of the dashboard do in a browser. Their fixtures are in tests/app/dashboard/conftest.py."""

from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import expect

expect.set_options(timeout=60_000)

TOKEN = "a-token-for-these-tests"
MARKUP = "<script>window.ran=1</script><img src=x onerror=window.ran=1>"
OWL = "<http://example.org/ns#Owl>"
ZOO = """
:Owl a owl:Class . :Keeper a owl:Class . :Vet a owl:Class .
:phone a owl:DatatypeProperty ; rdfs:label "phone" ; rdfs:domain :Keeper ; rdfs:range xsd:string .
"""


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def tab(page, name):
    page.get_by_role("navigation", name="Views").get_by_role("link", name=name).click()


def choose(page, job):
    page.locator(".job").filter(has=page.get_by_text(job, exact=True)).click()


def downloaded(page, name):
    with page.expect_download() as download:
        page.get_by_role("link", name=name).click()
    return Path(download.value.path()).read_text()


@contextmanager
def held_back(page, address, action):
    """Hold the request that `action` makes until the block ends, and then let the page take the reply."""
    held = []
    page.route(address, lambda route: held.append(route), times=1)
    action()
    while not held:
        page.wait_for_timeout(20)
    yield
    held[0].continue_()
    held[0].request.response().finished()
    page.evaluate("new Promise((drawn) => requestAnimationFrame(() => setTimeout(drawn)))")


def assert_inert(page):
    expect(page.get_by_role("main")).to_contain_text(MARKUP)
    assert page.locator("main :is(script, img), [href^='javascript' i]").count() == 0
    assert page.evaluate("window.ran") is None
