// Searches a recording's tree, and zooms its pass. The page reads without this, so its controls
// start hidden.
"use strict";

function addSearch(tree, search) {
    const field = search.querySelector("input");
    const folds = [...tree.querySelectorAll("details")];
    let openBeforeSearch = null;

    // A row that matches keeps all that is beneath it, and the rows above it open. Gives the count
    // of matches.
    function filter(parent, words, isWithinMatch) {
        let count = 0;
        for (const item of parent.querySelectorAll(":scope > details, :scope > div")) {
            const row = item.matches("details") ? item.firstElementChild : item;
            const text = row.querySelector(".what").textContent.toLowerCase();
            const matches = words.length > 0 && words.every((word) => text.includes(word));
            const beneath = filter(item, words, isWithinMatch || matches);
            row.classList.toggle("match", matches);
            item.hidden = !(isWithinMatch || matches || beneath > 0);
            item.open = beneath > 0;
            count += beneath + matches;
        }
        return count;
    }

    field.addEventListener("input", () => {
        const words = field.value.toLowerCase().split(/\s+/).filter(Boolean);
        openBeforeSearch = openBeforeSearch || folds.filter((fold) => fold.open);
        const count = filter(tree, words, words.length === 0);
        const found = count === 1 ? "1 row matches." : `${count || "No"} rows match.`;
        search.querySelector("output").textContent = words.length > 0 ? found : "";
        if (words.length === 0) {
            openBeforeSearch.forEach((fold) => fold.toggleAttribute("open", true));
            openBeforeSearch = null;
        }
    });
    search.hidden = false;
}

function drawAxis(axis, fromUs, lengthUs) {
    const PIXELS_A_TICK = 90;
    const least = (lengthUs * PIXELS_A_TICK) / axis.clientWidth;
    const power = 10 ** Math.floor(Math.log10(least));
    const step = power * [1, 2, 5, 10].find((factor) => power * factor >= least);
    const end = fromUs + lengthUs;
    const [unitUs, unit] = end >= 2e6 ? [1e6, "s"] : end >= 2e3 ? [1e3, "ms"] : [1, "us"];
    axis.replaceChildren();
    for (let tick = Math.ceil(fromUs / step); tick * step < end - 0.7 * least; tick++) {
        const mark = axis.appendChild(document.createElement("span"));
        mark.style.left = `${(100 * (tick * step - fromUs)) / lengthUs}%`;
        mark.textContent = `${Number(((tick * step) / unitUs).toPrecision(10))} ${unit}`;
    }
}

function addZoom(pass, buttons) {
    const MOST_ZOOM = 1024;
    const PIXELS_A_NAME = 24;
    const wholeUs = Number(pass.dataset.us);
    const axes = pass.querySelectorAll(".axis > div");
    const bars = pass.querySelectorAll(".bars > span");
    let zoom = 1;
    let from = 0; // the view's left edge, as a fraction of the whole

    // A bar that starts out of view has its name at the view's edge.
    function nameBars() {
        const pixelsAPercent = (zoom * axes[0].clientWidth) / 100;
        for (const bar of bars) {
            const hasRoom = parseFloat(bar.style.width) * pixelsAPercent >= PIXELS_A_NAME;
            const outOfView = (100 * from - parseFloat(bar.style.left)) * pixelsAPercent;
            bar.textContent = hasRoom ? bar.title : "";
            bar.style.textIndent = hasRoom && outOfView > 0 ? `${outOfView + 3}px` : "";
        }
    }

    function moveTo(wanted) {
        from = Math.min(Math.max(wanted, 0), 1 - 1 / zoom);
        pass.style.setProperty("--zoom", zoom);
        pass.style.setProperty("--from", from);
        axes.forEach((axis) => drawAxis(axis, from * wholeUs, wholeUs / zoom));
        nameBars();
    }

    // What lies at `place`, a fraction of the view's width, stays there.
    function zoomBy(factor, place) {
        const anchor = from + place / zoom;
        zoom = Math.min(Math.max(zoom * factor, 1), MOST_ZOOM);
        moveTo(anchor - place / zoom);
    }

    function placeOf(event) {
        const view = axes[0].getBoundingClientRect();
        return Math.max(0, (event.clientX - view.left) / view.width);
    }

    [2, 1 / 2, 1 / MOST_ZOOM].forEach((factor, index) => {
        buttons.children[index].addEventListener("click", () => zoomBy(factor, 0.5));
    });
    pass.addEventListener("dblclick", (event) => zoomBy(2, placeOf(event)));
    pass.addEventListener("wheel", (event) => {
        if (event.ctrlKey || event.metaKey) {
            event.preventDefault();
            zoomBy(2 ** (-event.deltaY / 200), placeOf(event));
        }
    });
    pass.addEventListener("pointerdown", (down) => {
        const grabbed = from;
        pass.setPointerCapture(down.pointerId);
        pass.onpointermove = (move) => {
            moveTo(grabbed - (move.clientX - down.clientX) / axes[0].clientWidth / zoom);
        };
    });
    pass.addEventListener("lostpointercapture", () => {
        pass.onpointermove = null;
    });
    // A page that is not yet shown, as in a notebook, has no width.
    new ResizeObserver(() => axes[0].clientWidth > 0 && zoomBy(1, 0)).observe(axes[0]);
    pass.classList.add("movable");
    buttons.hidden = false;
}

const tree = document.getElementById("tree");
const pass = document.getElementById("pass");
if (tree) {
    addSearch(tree, document.getElementById("search"));
}
if (pass) {
    addZoom(pass, document.getElementById("zoom"));
}
