//! The page, in headless Chromium.

use crate::support::*;

/// Acts as a user would, and leaves what it saw in the page's title.
const VISIT: &str = r##"<script>
const seen = [], all = (selector) => [...document.querySelectorAll(selector)];
const names = () => all("#grid tbody tr").map((row) => row.cells[0].textContent.trim());
const enter = (id, value, event) => { find(id).value = value; find(id).dispatchEvent(new Event(event)); };
seen.push(names().length);
all("#grid th button").at(-1).click();
seen.push(names()[0].includes("onerror"));
enter("#search", "STUDENT49", "input");
seen.push(names().length);
enter("#search", "", "input");
enter("#verdict", "WA", "change");
seen.push(names().length);
all("#grid td button")[0].click();
seen.push(find("#result").open, all(".differs td").slice(0, 2).map((cell) => cell.textContent.slice(0, 4)).join("~"));
seen.push(all("#result .meter").length, all("img").length, all("#histogram div").map((bar) => bar.firstChild.textContent).join("~"));
seen.push(all("#rates td:last-child").map((cell) => cell.textContent).join("~"));
document.title = seen.join(" ");
</script></body>"##;

#[test]
fn five_hundred_authors_can_be_sorted_filtered_and_opened() {
    if !is_installed("chromium") {
        return skip("chromium is not installed");
    }
    let site = Site::with_sum();
    for author in 1..500 {
        site.write(
            &format!("class/student{author}/sum.sh"),
            if author % 5 == 0 { SUBTRACTS } else { ADDS },
        );
    }
    site.write(
        "class/z<img src=x onerror=alert(1)>/sum.sh",
        "echo 'x</script><img src=x><!--{{script}}'",
    );
    site.judge("--class class --html report.html").exits(1);
    let page = site.read("report.html");
    assert!(!page.contains("://"), "the page needs nothing from outside");
    site.write("visited.html", page.replace("</body>", VISIT));

    let mut browser = site.program("chromium");
    browser.args("--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-component-update --disable-sync --dump-dom".split(' '));
    // Chromium will not start as root with its own sandbox.
    browser.args(
        rustix::process::geteuid()
            .is_root()
            .then_some("--no-sandbox"),
    );
    let run = Run::of(
        browser
            .arg(format!(
                "--user-data-dir={}",
                site.path("profile").display()
            ))
            .arg(site.path("visited.html")),
    );
    let title = run
        .stdout
        .split_once("<title>")
        .and_then(|(_, rest)| rest.split_once("</title>"))
        .map(|(title, _)| title);
    assert_eq!(
        title,
        Some("500 true 11 100 true 3~x&lt;/s 4 0 1~~~~~99~~~~~400 400/500~499/500"),
        "{}",
        run.stderr
    );
}
