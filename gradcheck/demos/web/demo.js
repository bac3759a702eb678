// Shows the frames that Python draws, and forwards events. One batch of events is in flight at a
// time; meanwhile a newer position replaces the one that waits, so a fast drag builds no queue.

const STALLED_MS = 3000;
const PANEL_KEYS = /^(Arrow\w+|Delete|Backspace|[ anprc])$/i;

async function render({ model, el }) {
  const feed = await model.widget_manager.get_model(model.get("feed_id"));
  el.innerHTML = model.get("shell");
  const root = el.querySelector(".gc-demo");
  const controls = [...root.querySelectorAll(".gc-control")];
  const stalled = root.querySelector(".gc-stalled");
  const view = Math.random().toString(36).slice(2);
  const shown = {};
  let waiting = [];
  let inFlight = null;
  let sent = 0;
  let timer;
  let active = false;

  function send(event, replaces = false) {
    const last = waiting.at(-1);
    if (replaces && last?.kind === event.kind && last.target === event.target) waiting.pop();
    waiting.push(event);
    flush();
  }

  function flush() {
    if (inFlight || !waiting.length) return;
    inFlight = `${view}-${++sent}`;
    root.dataset.state = "busy";
    timer = setTimeout(giveUp, STALLED_MS);
    model.send({ events: waiting.splice(0), batch: inFlight });
  }

  // An answer lost with the connection must not block the demo for good.
  function giveUp() {
    stalled.hidden = false;
    inFlight = null;
    flush();
  }

  function showControl([position, text], index) {
    const control = controls[index];
    const label = control.querySelector("[data-text]");
    if (label && label.textContent !== text) label.textContent = text;
    const input = control.querySelector("input, select, textarea");
    if (input?.type === "range") input.setAttribute("aria-valuetext", text);
    // While events are unanswered, the user's hand is ahead of this frame.
    if (!input || inFlight) return;
    if (input.type === "radio") control.elements.option.value = position;
    else if (input.type === "checkbox") input.checked = position;
    else if (input.value !== String(position)) input.value = position;
  }

  function show() {
    const frame = feed.get("frame");
    stalled.hidden = true;
    if (frame.batch === inFlight) {
      clearTimeout(timer);
      inFlight = null;
      flush();
    }
    for (const [slot, markup] of Object.entries(frame.slots)) {
      if (shown[slot] !== markup) root.querySelector(`[data-slot=${slot}]`).innerHTML = markup;
      shown[slot] = markup;
    }
    frame.controls.forEach(showControl);
    root.dataset.state = inFlight ? "busy" : "idle";
    if (frame.playing && active && !inFlight) {
      requestAnimationFrame(() => root.isConnected && send({ kind: "tick" }, true));
    }
  }

  // Otherwise JupyterLab takes the arrows and letters as commands on the notebook's cells.
  for (const focusable of root.querySelectorAll("input, select, textarea, button, [tabindex]")) {
    focusable.dataset.lmSuppressShortcuts = "true";
  }

  controls.forEach((control, target) => {
    control.addEventListener("input", ({ target: input }) => {
      const values = { checkbox: input.checked, textarea: input.value };
      send({ kind: "set", target, position: values[input.type] ?? Number(input.value) }, true);
    });
    control.querySelector("button")?.addEventListener("click", () => send({ kind: "set", target }));
    control.addEventListener("submit", (event) => event.preventDefault());
  });

  root.querySelectorAll(".gc-panel").forEach((panel, target) => {
    if (!panel.dataset.pointer) return;
    let pointer = null;

    function forward(kind, event) {
      const box = panel.getBoundingClientRect();
      const scale = panel.firstElementChild.viewBox.baseVal.width / box.width;
      const gesture = {
        kind,
        target,
        position: [(event.clientX - box.x) * scale, (event.clientY - box.y) * scale],
        reach: (event.pointerType === "touch" ? 24 : 14) * scale,
        shift: event.shiftKey,
        secondary: event.button === 2,
      };
      send(gesture, kind === "move" && panel.dataset.pointer === "drag");
    }

    panel.addEventListener("pointerdown", (event) => {
      if (!event.isPrimary) return;
      event.preventDefault();
      pointer = event.pointerId;
      panel.setPointerCapture(pointer);
      panel.focus({ preventScroll: true, focusVisible: false });
      forward("down", event);
    });
    panel.addEventListener("pointermove", (event) => {
      if (event.pointerId === pointer) forward("move", event);
    });
    panel.addEventListener("lostpointercapture", (event) => {
      if (event.pointerId !== pointer) return;
      pointer = null;
      send({ kind: "up", target });
    });
    panel.addEventListener("keydown", (event) => {
      if (event.ctrlKey || event.metaKey || event.altKey || !PANEL_KEYS.test(event.key)) return;
      keep(event);
      send({ kind: "key", target, key: event.key, shift: event.shiftKey });
    });
    panel.addEventListener("contextmenu", keep);
  });

  // An animation stops when the user turns to something else, and leaves the kernel to it.
  const listening = new AbortController();
  for (const type of ["pointerdown", "focusin"]) {
    const attend = (event) => {
      active = event.composedPath().includes(root);
      if (!active && feed.get("frame").playing) send({ kind: "pause" }, true);
    };
    document.addEventListener(type, attend, { capture: true, signal: listening.signal });
  }

  feed.on("change:frame", show);
  show();
  return () => {
    feed.off("change:frame", show);
    listening.abort();
    clearTimeout(timer);
  };
}

function keep(event) {
  event.preventDefault();
  event.stopPropagation();
}

export default { render };
