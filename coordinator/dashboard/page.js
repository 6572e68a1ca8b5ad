// Polls the API and keeps the page in step with it. Whatever comes from the farm is set as text, never markup.
const POLL_MS = 1000, EAGER_POLL_MS = 250, WORKERS_SHOWN = 200, HISTORY_LENGTH = 60;
const PICTURE_SIDE = 800, THUMBNAIL_SIDE = 192, THUMBNAIL_STEPS = 10;
const ACTIONS = {
  queued: ["pause", "cancel"], running: ["pause", "cancel"], paused: ["resume", "cancel"],
  failed: ["retry"], cancelled: ["retry"], done: [],
};

const token = new URLSearchParams(location.search).get("token");
const $ = (selector, within = document) => within.querySelector(selector);
const chosen = {job: null, frame: null};  // null follows the farm
const rates = [], hues = new Map();
let shownJob = null, timer = 0, latestPoll = 0, refusal = "";

async function api(path, method = "GET") {
  const response = await fetch(`api/v1/${path}`, {method, headers: {Authorization: `Bearer ${token}`}})
    .catch(() => { throw new Error("The coordinator does not answer. Trying again…"); });
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

// ---- Words and numbers ----

const percent = share => `${Math.floor(share * 100)}%`;
const sentence = (...parts) => parts.filter(Boolean).join(" · ");
const hasEnded = job => ["done", "failed", "cancelled"].includes(job.state);

function rate(paths) {
  if (paths < 1) return "–";
  const power = Math.floor(Math.log10(paths * 1.0005) / 3);
  return `${(paths / 1000 ** power).toPrecision(3)} ${["", "k", "M", "G", "T"][power]}paths/s`;
}

function duration(seconds) {
  if (seconds === null) return "–";
  const whole = Math.round(seconds), minutes = Math.floor(whole / 60);
  if (whole < 60) return `${seconds < 9.95 ? seconds.toFixed(1) : whole} s`;
  return minutes < 60 ? `${minutes} min ${whole % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

// Steps of the golden angle keep any number of workers apart.
function hue(worker) {
  if (!hues.has(worker)) hues.set(worker, (190 + hues.size * 137.5) % 360);
  return hues.get(worker);
}

// ---- Updating in place, so that nothing flickers or loses the focus ----

function fill(element, texts) {
  for (const [selector, text] of Object.entries(texts)) {
    const target = $(selector, element);
    if (target.textContent !== String(text)) target.textContent = text;
    if (selector === ".name") target.title = text;
  }
}

function list(parent, template, items, keyOf, show) {
  const spare = new Map([...parent.children].map(child => [child.dataset.key, child]));
  items.forEach((item, index) => {
    const key = String(keyOf(item, index));
    const child = spare.get(key) ?? $(template).content.firstElementChild.cloneNode(true);
    spare.delete(key);
    child.dataset.key = key;
    if (parent.children[index] !== child) parent.insertBefore(child, parent.children[index] ?? null);
    show(child, item);
  });
  while (parent.children.length > items.length) parent.lastElementChild.remove();
}

// Loads again only when `version` changes, and never cuts a load of the same job short.
function showPicture(image, job, frame, side, version) {
  if (image.dataset.job !== String(job.id)) image.removeAttribute("src");
  image.dataset.job = job.id;
  if (!job.progress || !image.complete) return;
  const query = new URLSearchParams({token, side, version: `${job.samples}-${version}`});
  if (frame !== null) query.set("frame", frame);
  const source = `api/v1/jobs/${job.id}/picture?${query}`;
  image.onerror = () => image.removeAttribute("src");
  if (image.getAttribute("src") !== source) image.src = source;
}

// A job that has stopped names its frame, so that it is not given a cached picture from just before.
const frameOf = job => job.state === "running" ? null : job.frame;

// ---- The farm ----

function showFarm({farm, workers}) {
  const devices = workers.flatMap(worker => worker.devices);
  fill(document, {
    "#version": farm.version, "#farm-rate": rate(farm.rate), "#farm-jobs": farm.jobs_unfinished,
    "#farm-devices": `${devices.filter(device => device.leases).length} of ${devices.length}`,
    "#alert": refusal || farm.reason,
  });
  if (rates.at(-1)?.second !== Math.floor(farm.uptime_s))
    rates.push({second: Math.floor(farm.uptime_s), rate: farm.rate});
  rates.splice(0, rates.length - HISTORY_LENGTH);
  const highest = Math.max(1, ...rates.map(past => past.rate)), step = 120 / Math.max(1, rates.length - 1);
  const points = rates.map((past, i) => `${i * step},${31 - 29 * past.rate / highest}`).join(" ");
  $("#history polyline").setAttribute("points", points);
  $("#history polygon").setAttribute("points", `0,32 ${points} ${(rates.length - 1) * step},32`);
}

function showJobRow(row, job) {
  row.dataset.state = job.state;
  row.ariaCurrent = job.id === shownJob?.id;
  row.onclick = () => choose(job.id, null);
  const frames = job.frames > 1 && `${job.frames_done} of ${job.frames} frames`;
  const time = job.state === "done" ? duration(job.sampling_s)
    : job.state === "running" && job.time_left_s !== null && `${duration(job.time_left_s)} left`;
  fill(row, {
    ".name": job.name, ".state": job.state,
    ".about": sentence(`#${job.id}`, job.reason || sentence(frames || percent(job.progress), time)),
  });
  $(".bar i", row).style.width = `${job.progress * 100}%`;
  const latestFinished = job.frames_done > 0 && job.state === "running" && job.frame > 0 ? job.frame - 1 : null;
  const early = job.state === "running" && !job.frames_done && job.progress < 1 / THUMBNAIL_STEPS;
  // While it changes often it borrows the large picture, which the coordinator has made already.
  const side = early && job.id === shownJob?.id ? PICTURE_SIDE : THUMBNAIL_SIDE;
  showPicture($("img", row), job, latestFinished ?? frameOf(job), side,
              early ? job.progress : Math.floor(job.progress * THUMBNAIL_STEPS));
}

// PoCL's "pthread-skylake-avx512-Intel(R) Xeon(R) Gold" is shown as "Intel Xeon Gold".
const model = name => name.replace(/^([a-z0-9]+-)+|\((R|TM)\)/g, "");

function showDevice(row, device) {
  fill(row, {
    ".name": model(device.name), ".rate": rate(device.rate), ".busy": `${percent(device.busy)} busy`,
    ".doing": device.job === null ? device.state : `${device.state} job ${device.job}`, ".reason": device.error,
  });
  $(".bar i", row).style.width = percent(device.busy);
}

function showWorker(card, worker) {
  card.dataset.state = worker.state;
  card.style.setProperty("--hue", hue(worker.name));
  const blenders = new Set(worker.devices.flatMap(device => device.blenders.map(each => `Blender ${each.version}`)));
  fill(card, {
    ".name": worker.name, ".state": worker.state, ".tags": sentence(...worker.tags, ...blenders),
    ".reason": worker.reason,
  });
  list($(".devices", card), "#device", worker.devices, (_, index) => index, showDevice);
}

// ---- The chosen job ----

// A run of blocks wraps like a selection of text: part of a row, whole rows, and part of a row. That makes one
// shape, or two where the parts do not touch.
function outlines({first_block: first, block_count: count}, columns) {
  const top = Math.floor(first / columns), left = first % columns;
  const bottom = Math.floor((first + count - 1) / columns), right = (first + count - 1) % columns + 1;
  const part = (from, to, row) => [[from, row], [to, row], [to, row + 1], [from, row + 1]];
  if (top === bottom) return [part(left, right, top)];
  if (count <= columns) return [part(left, columns, top), part(0, right, bottom)];
  return [[[left, top], [columns, top], [columns, bottom], [right, bottom], [right, bottom + 1],
           [0, bottom + 1], [0, top + 1], [left, top + 1]]];
}

function drawChunks(job, chunks) {
  const canvas = $("#chunks"), pen = canvas.getContext("2d"), columns = job.block_columns;
  const {clientWidth, clientHeight} = canvas;
  [canvas.width, canvas.height] = [clientWidth * devicePixelRatio, clientHeight * devicePixelRatio];
  const block = Math.min(clientWidth / columns, clientHeight / job.block_rows);
  pen.scale(devicePixelRatio, devicePixelRatio);
  pen.translate((clientWidth - block * columns) / 2, (clientHeight - block * job.block_rows) / 2);
  const labels = new Map();
  for (const chunk of chunks) {
    const shapes = outlines(chunk, columns).map(corners => corners.map(([x, y]) => [x * block, y * block]));
    const path = new Path2D(shapes.map(corners => `M${corners.join("L")}Z`).join(""));
    pen.fillStyle = `hsl(${hue(chunk.worker)} 80% 62% / .24)`;
    pen.strokeStyle = `hsl(${hue(chunk.worker)} 80% 66%)`;
    pen.fill(path);
    pen.stroke(path);
    if (!labels.has(chunk.worker)) labels.set(chunk.worker, shapes[0][0]);
  }
  pen.font = `600 11px ${getComputedStyle(canvas).fontFamily}`;
  for (const [worker, [left, top]] of [...labels].slice(0, 16)) {
    const width = Math.min(pen.measureText(worker).width, 140) + 10;
    const x = Math.min(left, block * columns - width), y = Math.max(top - 16, 0);
    pen.fillStyle = `hsl(${hue(worker)} 80% 66%)`;
    pen.fillRect(x, y, width, 16);
    pen.fillStyle = "#111";
    pen.fillText(worker, x + 5, y + 12, width - 10);
  }
}

function showStage(job) {
  const live = chosen.frame === null, frame = chosen.frame ?? job.frame;
  $("#stage").style.aspectRatio = `${job.width} / ${job.height}`;
  showPicture($("#picture"), job, chosen.frame ?? frameOf(job), PICTURE_SIDE, live && job.progress);
  drawChunks(job, live ? job.chunks : []);
  fill(document, {
    ".caption": job.progress ? job.frames > 1 ? `Frame ${frame + 1} of ${job.frames}` : ""
      : hasEnded(job) ? "No picture" : "Waiting for the first samples",
  });
  list($("#strip"), "#frame", job.frames > 1 ? job.recent_frames : [], index => `${job.id}/${index}`,
       (button, index) => {
    button.ariaCurrent = index === chosen.frame;
    button.onclick = () => choose(job.id, index === chosen.frame ? null : index);
    fill(button, {span: index + 1});
    showPicture($("img", button), job, index, THUMBNAIL_SIDE, "");
  });
}

function engineOf(job) {
  if (job.engine === "sheaf") return "Sheaf's engine";
  const version = job.renderer || (job.blender === "any" ? "" : job.blender);
  return `${job.engine === "eevee" ? "EEVEE" : "Cycles"} in Blender ${version}`.trim();
}

function showDetail(job, events) {
  const detail = $("#detail"), priority = $("#priority"), ended = hasEnded(job);
  detail.dataset.state = job.state;
  fill(detail, {
    ".name": job.name, ".state": job.state, ".reason": job.reason,
    ".about": sentence(`#${job.id}`, job.submitter, `${job.width} × ${job.height}`, `${job.samples} samples`,
                       engineOf(job), ...job.tags),
    ".engine": [...job.engine_reasons, ...job.engine_notes].join("\n"),
    ".progress": percent(job.progress), ".devices": job.devices,
    ".frames": sentence(`${job.frames_done} of ${job.frames}`, job.frames_failed && `${job.frames_failed} failed`),
    ".rate": rate(ended ? job.sampling_s && job.paths / job.sampling_s : job.rate),
    ".time-label": ended ? "Sampling time" : "Time left", ".time": duration(ended ? job.sampling_s : job.time_left_s),
  });
  $(".bar i", detail).style.width = `${job.progress * 100}%`;
  for (const button of detail.querySelectorAll("[data-action]"))
    button.hidden = !ACTIONS[job.state].includes(button.dataset.action);
  priority.parentElement.hidden = ended;
  if (document.activeElement !== priority) priority.value = job.priority;
  showStage(job);
  list($("#events"), "#event", events.reverse(), (_, index) => index, (row, event) => {
    row.dataset.level = event.level;
    fill(row, {time: new Date(event.time * 1000).toLocaleString(), span: sentence(event.worker, event.text)});
  });
}

// ---- Polling and acting ----

function jobToShow(jobs) {
  const newest = among => among.reduce((a, b) => (a.id > b.id ? a : b), among[0]);
  return jobs.find(job => job.id === chosen.job) ?? newest(jobs.filter(job => job.state === "running"))
    ?? newest(jobs);
}

async function poll() {
  clearTimeout(timer);
  if (document.hidden) return;
  const turn = ++latestPoll;
  let pause = POLL_MS;
  try {
    const status = await api("status"), id = jobToShow(status.jobs)?.id;
    const [job, events] = await Promise.all([id && api(`jobs/${id}`),
                                             id && $("#log").open ? api(`jobs/${id}/logs`) : []]);
    if (turn !== latestPoll) return;
    if (id !== chosen.job) chosen.job = chosen.frame = null;
    shownJob = job;
    showFarm(status);
    list($("#workers"), "#worker", status.workers.slice(0, WORKERS_SHOWN), worker => worker.name, showWorker);
    fill(document, {
      "#workers-left-out": status.workers.length > WORKERS_SHOWN ? `(${WORKERS_SHOWN} of ${status.workers.length})` : "",
    });
    list($("#jobs"), "#job", status.jobs, row => row.id, showJobRow);
    $("#detail").hidden = !job;
    if (job) showDetail(job, events);
    document.title = job?.state === "running" ? `${percent(job.progress)} ${job.name} – Sheaf` : "Sheaf";
    // A first picture is close, or the farm is idle and has time to spare for noticing the next job.
    if (!status.farm.jobs_unfinished || (job.devices && !job.progress)) pause = EAGER_POLL_MS;
  } catch (error) {
    fill(document, {"#alert": error.message});
  }
  if (turn === latestPoll) timer = setTimeout(poll, pause);
}

function choose(job, frame) {
  Object.assign(chosen, {job, frame});
  refusal = "";
  poll();
}

async function act(action) {
  const job = shownJob;
  if (action === "cancel" && !confirm(`Cancel “${job.name}”?`)) return;
  chosen.job = job.id;
  refusal = await api(`jobs/${job.id}/${action}`, "POST").then(() => "", error => error.message);
  poll();
}

for (const button of document.querySelectorAll("[data-action]")) button.onclick = () => act(button.dataset.action);
$("#priority").onfocus = () => { chosen.job = shownJob.id; };
$("#priority").onchange = ({target}) => target.reportValidity() && act(`priority?value=${target.valueAsNumber}`);
$("#log").ontoggle = document.onvisibilitychange = poll;
poll();
