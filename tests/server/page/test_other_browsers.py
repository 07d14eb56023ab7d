"""A whole game in Firefox and in WebKit, where their drivers are installed.

Both browsers call home, and cannot be told not to, so these tests run only under `.ci/isolated`.
"""

import shutil
import socket

import pytest
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import Select, WebDriverWait

from tests.server.page.browsing import MOVES, NO_PAUSES

pytestmark = pytest.mark.slow

IS_READY = 'body[data-busy="false"] #board:not([aria-busy="true"])'
NOTE_ERRORS = """
window.faults = [];
addEventListener("error", (event) => faults.push(event.message));
addEventListener("unhandledrejection", (event) => faults.push(String(event.reason)));
"""


def program(name):
    return shutil.which(name) or pytest.skip(f"{name} is not on the PATH")


def firefox():
    options = webdriver.FirefoxOptions()
    options.add_argument("--headless")
    options.binary_location = shutil.which("firefox-esr") or program("firefox")
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver")))


def webkit():
    return webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), webdriver.WebKitGTKService(program("WebKitWebDriver")))


@pytest.fixture(scope="module", params=[firefox, webkit])
def other_browser(request):
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        pytest.skip("this machine has a network; see CONTRIBUTING.md")
    with request.param() as driver:
        driver.set_window_size(1280, 800)
        yield driver


def test_a_whole_game_is_played_to_its_result(other_browser, server, name, tmp_path):
    def find(selector):
        return WebDriverWait(other_browser, 30, 0.02).until(lambda page: page.find_element(By.CSS_SELECTOR, selector))

    other_browser.get(server)
    find(IS_READY)
    other_browser.execute_script(f"{NOTE_ERRORS} {NO_PAUSES} localStorage['fridgefeast.taught:{name}'] = true")
    other_browser.execute_script("arguments[0].click()", find(f'[name="game"][value="{name}"]'))
    Select(find("#count")).select_by_value("2")
    find("#deal").click()
    moves = 0
    while (
        find(f'{IS_READY} {MOVES.removeprefix("#board ")}.legal, #status[data-mood="over"]').get_attribute("id")
        != "status"
    ):
        other_browser.execute_script("document.querySelector(arguments[0])?.click()", f"{MOVES}.legal")
        moves += 1
    other_browser.save_screenshot(tmp_path / "result.png")
    assert moves > 5 and "Review game" in find("body").text
    assert other_browser.execute_script("return faults") == []
