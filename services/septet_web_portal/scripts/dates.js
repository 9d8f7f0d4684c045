// The pages hold no time of their own: end-of-life dates and waivers are compared with today here.
// It waits for the later scripts, which add dates and scores.
addEventListener("DOMContentLoaded", () => {
  const { all, one, make } = window.portal;
  const DAY = 86_400_000;
  const SOON_DAYS = 180;

  /** @param {string} day The last day on which something holds, in UTC. */
  const daysLeft = (day) => Date.parse(day) / DAY - Math.floor(Date.now() / DAY);

  /** @param {number} days */
  function inWords(days) {
    const words = new Intl.RelativeTimeFormat("en", { numeric: "auto" });
    if (Math.abs(days) < 60) return words.format(days, "day");
    if (Math.abs(days) < 730) return words.format(Math.trunc(days / 30), "month");
    return words.format(Math.trunc(days / 365), "year");
  }

  for (const time of all("time[datetime]")) {
    const days = daysLeft(time.getAttribute("datetime") ?? "");
    const tone = days < 0 ? "ended" : days <= SOON_DAYS ? "soon" : "";
    time.after(" ", make("span", `tag ${tone}`, `${days < 0 ? "ended" : "ends"} ${inWords(days)}`));
  }

  for (const check of all(".check[data-until]")) {
    const days = daysLeft(check.dataset.until ?? "");
    if (days < 0) {
      check.classList.replace("passed", "failed");
      one(".verdict", check).textContent = "Failed:";
      check.parentElement?.prepend(check);
    } else if (days <= SOON_DAYS) {
      check.classList.add("soon");
    }
  }

  for (const score of all(".score")) {
    const bar = /** @type {HTMLProgressElement} */ (one("progress", score));
    bar.value -= (score.dataset.dates ?? "").split(" ").filter((day) => daysLeft(day) < 0).length;
    one("span", score).textContent = `${bar.value}/${bar.max}`;
    score.classList.toggle("good", bar.value / bar.max >= 0.8);
    score.classList.toggle("poor", bar.value / bar.max < 0.5);
  }
});
