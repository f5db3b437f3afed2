// The Patient page. Files are read as soon as they are chosen, and terms re-rank as they change.

const PEDIGREE = /\.(ped|fam|ya?ml|json)(\.txt)?$/i;
const INDEX = /\.(tbi|csi|idx)$/i;
const POLL_MS = 150;
const STATES = { waiting: "Waiting for other cases…", reading: "Reading and annotating…" };

let files = []; // What was chosen for the case on show, kept so that a field can be mended.
let current = null; // That case's status.
let turn = 0; // Rises whenever another case is put on show, so that late answers are dropped.
let ranking = false;
let stale = false;

const caseUrl = (status, rest = "") => `/api/cases/${status.id}${rest}`;
const isPedigree = (file) => PEDIGREE.test(file.name);

function showProgress(text, share) {
  byId("status").textContent = text;
  byId("progress").hidden = share === undefined;
  share ? (byId("progress").value = share) : byId("progress").removeAttribute("value");
}

function showFindings(html) {
  byId("findings").innerHTML = html; // The server has escaped every value in it.
  makeSortable(byId("findings"));
  byId("tools").hidden = !html;
  byId("welcome").hidden = Boolean(html);
  byId("answer").hidden = true;
}

function clearCase(names) {
  current = null;
  byId("chosen").replaceChildren(...names.map((name) => element("li", name)));
  byId("alarm").hidden = true;
  showError(null);
  showFindings("");
  showProgress("");
  return ++turn;
}

// One pedigree joins the VCFs already chosen, and the reverse. New VCFs in place of old ones
// are another patient, who must not inherit the last one's pedigree, fields or terms.
async function choose(given) {
  const chosen = given.filter((file) => !INDEX.test(file.name));
  const hasVcf = (list) => !list.every(isPedigree);
  if (!chosen.length) return;
  if (chosen.filter(isPedigree).length > 1) throw new Error("Choose one pedigree, not several.");
  if (hasVcf(chosen) && (current || hasVcf(files)) && current?.state !== "failed") newCase();
  files = [...files.filter((old) => chosen.every((f) => isPedigree(f) !== isPedigree(old))), ...chosen];
  return upload();
}

async function upload() {
  if (current && !files.some((file) => !isPedigree(file))) {
    throw new Error("This case's files are already read and deleted. Choose the VCF again.");
  }
  const replaced = current;
  const mine = clearCase(files.map((file) => file.name));
  if (files.every(isPedigree)) return showProgress(files.length ? "Now add the VCF." : "");
  if (files.reduce((sum, file) => sum + file.size, 0) > byId("files").dataset.limit) {
    throw new Error("The files are too large to upload. Compress them, or use `varsleuth rank`.");
  }
  if (replaced) await call(caseUrl(replaced), "DELETE");
  const form = new FormData(byId("files"));
  for (const file of files) form.append(isPedigree(file) ? "ped" : "vcf", file);
  const onProgress = (share) => mine === turn && showProgress("Uploading…", share);
  const status = await post("/api/cases", form, onProgress).finally(() => showProgress(""));
  await (mine === turn ? follow(status, mine) : call(caseUrl(status), "DELETE"));
}

async function follow(status, mine) {
  current = status;
  while (current.state in STATES) {
    showProgress(STATES[current.state], null);
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    const latest = mine === turn && (await getJson(caseUrl(status)).catch((error) => error));
    if (mine !== turn) return;
    if (latest instanceof Error) throw latest;
    current = latest;
  }
  listCases();
  showProgress(current.error ? "" : `${current.sample} is read, as ${current.build}.`);
  if (current.error) throw new Error(current.error);
  for (const link of document.querySelectorAll("[data-file]")) {
    link.href = caseUrl(current, `/files/${link.dataset.file}?${new URLSearchParams({ token })}`);
  }
  await rerank();
}

// One ranking runs at a time, and a change made meanwhile starts the next.
async function rerank() {
  stale = true;
  if (ranking) return;
  ranking = byId("findings").ariaBusy = true;
  while (stale) {
    stale = false;
    const mine = turn;
    const outcome = await rankedFindings().catch((error) => error);
    if (stale || mine !== turn) continue;
    const failed = outcome instanceof Error;
    if (current?.state === "ready") showError(failed ? outcome : null);
    showFindings(failed ? "" : outcome);
    byId("alarm").hidden = !current?.check_samples || byId("tools").hidden;
  }
  ranking = byId("findings").ariaBusy = false;
}

async function rankedFindings() {
  const ids = (absent) => [...terms].filter(([, term]) => term.absent === absent).map(([id]) => id);
  const status = current;
  if (status?.state !== "ready" || !ids(false).length) return "";
  const phenotype = { hpo: ids(false), excluded: ids(true), inheritance: byId("inheritance").value };
  await call(caseUrl(status, "/ranking"), "PUT", phenotype);
  return (await call(caseUrl(status, "/findings"))).text();
}

function newCase() {
  files = [];
  byId("files").reset();
  byId("inheritance").value = "any";
  setTerms([], []);
  clearCase([]);
  listCases();
}

async function openCase(listed) {
  const status = await getJson(caseUrl(listed));
  newCase();
  setTerms(status.hpo, status.excluded);
  byId("inheritance").value = status.inheritance;
  await follow(status, clearCase(status.files));
}

async function listCases() {
  const rows = (await getJson("/api/cases")).map((status) => {
    const row = fromTemplate("case-row");
    const [open, remove] = row.children;
    const name = [status.sample, ...status.files].filter(Boolean).join(" · ");
    Object.assign(open, { textContent: name, ariaCurrent: status.id === current?.id });
    open.onclick = () => openCase(status);
    remove.ariaLabel = `Delete ${name}`;
    remove.onclick = async () => {
      await call(caseUrl(status), "DELETE");
      status.id === current?.id ? newCase() : listCases();
    };
    return row;
  });
  byId("cases").replaceChildren(...rows);
  byId("open-cases").hidden = !rows.length;
}

byId("chooser").addEventListener("change", (event) => {
  event.stopPropagation();
  choose([...event.target.files]);
  event.target.value = "";
});
document.addEventListener("dragover", (event) => event.preventDefault());
document.addEventListener("drop", (event) => {
  event.preventDefault();
  choose([...event.dataTransfer.files]);
});
byId("files").addEventListener("change", upload);
byId("files").addEventListener("submit", (event) => event.preventDefault());
document.addEventListener("terms", rerank);
byId("inheritance").addEventListener("change", rerank);
byId("new-case").addEventListener("click", newCase);

byId("ask").addEventListener("submit", async (event) => {
  event.preventDefault();
  const query = new URLSearchParams(new FormData(event.target));
  const answer = await getJson(caseUrl(current, `/explain?${query}`)).catch((error) => error);
  Object.assign(byId("answer"), { textContent: answer.text ?? answer.message, hidden: false });
  byId("answer").scrollIntoView({ block: "nearest" });
});

byId("demo").addEventListener("click", async ({ target }) => {
  const [vcf, found] = await Promise.all([call("/api/demo.vcf"), findTerms(target.dataset.terms)]);
  newCase();
  setTerms(found, []);
  await choose([new File([await vcf.blob()], "demo.vcf")]);
});

listCases();
