"""Working Streamlit's own widgets as a person does: once the page stands still."""

from playwright.sync_api import expect

TWO_FRAMES = "() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))"


def settled(page):
    expect(page.get_by_test_id("stApp")).to_have_attribute("data-test-script-state", "notRunning")


def choose(page, label, option):
    box = page.get_by_role("combobox", name=label)
    expect(box).to_be_visible()
    settled(page)
    # A scroll closes an open list, and its event comes a frame after the scroll.
    box.scroll_into_view_if_needed()
    page.evaluate(TWO_FRAMES)
    box.click()
    box.fill(option)
    page.get_by_role("option", name=option, exact=True).click()


def upload(page, files):
    # A used uploader stays beside the new one until the page has been drawn to its end.
    settled(page)
    expect(uploader := page.locator("input[type=file]")).to_have_count(1)
    uploader.set_input_files(files)
