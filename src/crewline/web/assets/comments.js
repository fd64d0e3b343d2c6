// Comments on the lines of a diff. They are kept as JSON in one field, whose draft outlives the page.
if (document.getElementById("comments")) {
  const LONGEST_QUOTE = 400;
  const form = document.getElementById("comments");
  const field = form.elements.comments;
  const boxes = new Map();
  const keyOf = (comment) => JSON.stringify([comment.path, comment.side, comment.line, comment.code]);
  const linesOf = (file) => [...file.querySelectorAll("[data-line]")];
  const written = () => read().filter((comment) => comment.text.trim());
  const read = () => JSON.parse(field.value || "[]");

  const write = (comments) => {
    field.value = comments.length ? JSON.stringify(comments) : "";
    field.dispatchEvent(new Event("input", { bubbles: true }));
  };

  const without = (comment) => read().filter((each) => keyOf(each) !== keyOf(comment));

  const commentAt = (line) => ({
    path: line.closest("[data-path]").dataset.path,
    commit: line.closest("[data-commit]")?.dataset.commit ?? "",
    side: line.dataset.side,
    line: Number(line.dataset.line),
    code: line.querySelector(".code").textContent.slice(0, LONGEST_QUOTE).toWellFormed(),
    text: "",
  });

  // The line's code must match too: after another round, the same number may be another line.
  const lineOf = (comment) =>
    [...document.querySelectorAll(`[data-line="${Number(comment.line)}"]`)].find(
      (line) => keyOf(commentAt(line)) === keyOf(comment),
    );

  const openBox = (line, comment) => {
    const box = document.getElementById("comment-box").content.firstElementChild.cloneNode(true);
    const text = box.querySelector("textarea");
    box.querySelector("span").textContent = `Comment on ${comment.side === "old" ? "removed " : ""}line ${comment.line}`;
    text.value = comment.text;
    text.addEventListener("input", () => {
      const comments = read();
      const at = comments.findIndex((each) => keyOf(each) === keyOf(comment));
      comments[at < 0 ? comments.length : at] = { ...comment, text: text.value.toWellFormed() };
      write(comments);
    });
    const remove = () => {
      write(without(comment));
      focusLine(line);
    };
    text.addEventListener("keydown", (event) => {
      if (event.key === "Escape") text.value.trim() ? focusLine(line) : remove();
    });
    box.querySelector("button").addEventListener("click", remove);
    line.after(box);
    boxes.set(keyOf(comment), box);
  };

  const placeBoxes = () => {
    const wanted = new Map(read().map((comment) => [keyOf(comment), comment]));
    for (const [key, box] of boxes) {
      if (wanted.has(key) && box.isConnected) continue;
      box.remove();
      boxes.delete(key);
    }
    for (const [key, comment] of wanted) {
      const line = !boxes.has(key) && lineOf(comment);
      if (line) openBox(line, comment);
    }
  };

  // The list also has the comments whose line is not on the page.
  const listItem = (comment) => {
    const item = document.createElement("li");
    const place = Object.assign(document.createElement("code"), { textContent: `${comment.path}:${comment.line}` });
    const text = Object.assign(document.createElement("bdi"), { textContent: comment.text });
    const remove = Object.assign(document.createElement("button"), { type: "button", textContent: "Remove" });
    remove.addEventListener("click", () => write(without(comment)));
    item.append(place, " ", text, remove);
    return item;
  };

  const draw = () => {
    const comments = written();
    const all = document.getElementById("comments-all");
    all.hidden = form.querySelector("button.main").hidden = !comments.length;
    document.getElementById("comments-hint").hidden = comments.length > 0;
    all.querySelector("summary").textContent = `${comments.length} unsent`;
    all.querySelector("ul").replaceChildren(...comments.map(listItem));
    placeBoxes();
  };

  const comment = (line) => {
    const made = commentAt(line);
    if (!boxes.has(keyOf(made))) write([...without(made), made]);
    boxes.get(keyOf(made)).querySelector("textarea").focus();
  };

  // Each file is one stop for Tab, and the arrow keys move it.
  const focusLine = (line) => {
    for (const stop of line.closest("[data-path]").querySelectorAll("[data-line][tabindex]")) stop.tabIndex = -1;
    line.tabIndex = 0;
    line.focus();
  };

  const takeInFiles = () => {
    for (const file of document.querySelectorAll("[data-path]")) {
      const first = file.querySelector("[data-line]");
      if (first && !first.hasAttribute("tabindex")) first.tabIndex = 0;
    }
    placeBoxes();
  };

  document.addEventListener("click", (event) => {
    const line = event.target.closest("[data-line]");
    const isSelecting = !getSelection().isCollapsed && line?.contains(getSelection().focusNode);
    if (line && !isSelecting && !event.target.closest("a, button, summary")) comment(line);
  });

  document.addEventListener("keydown", (event) => {
    const line = event.target;
    const step = { ArrowDown: 1, ArrowUp: -1, Enter: 0 }[event.key];
    if (step === undefined || !line.matches("[data-line]")) return;
    event.preventDefault();
    const lines = linesOf(line.closest("[data-path]"));
    step ? focusLine(lines[lines.indexOf(line) + step] ?? line) : comment(line);
  });

  field.addEventListener("input", draw);
  // A comment that was written while the form was being sent is not among those sent, so it stays.
  let sent = [];
  form.addEventListener("formdata", () => { sent = read().map((each) => JSON.stringify(each)); });
  form.addEventListener("crewline:done", () => write(read().filter((each) => !sent.includes(JSON.stringify(each)))));
  new MutationObserver(takeInFiles).observe(document.querySelector("main"), { childList: true, subtree: true });
  takeInFiles();
}
