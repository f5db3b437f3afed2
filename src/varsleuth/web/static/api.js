// Calls to the server, and small helpers of the Patient page.

const token = new URLSearchParams(location.search).get("token");
const authorization = `Bearer ${token}`;
const UNREACHABLE = "The server does not answer. Is `varsleuth serve` still running?";

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);

function element(tag, textContent) {
  return Object.assign(document.createElement(tag), { textContent });
}

async function refusal(response) {
  const { detail } = await response.json().catch(() => ({}));
  const text = Array.isArray(detail) ? detail.map((problem) => problem.msg).join(" ") : detail;
  return new Error(text ?? "VarSleuth failed. Its terminal says why.");
}

async function call(path, method = "GET", body = undefined) {
  const headers = { authorization, "content-type": "application/json" };
  const response = await fetch(path, { method, headers, body: JSON.stringify(body) }).catch(() => {
    throw new Error(UNREACHABLE);
  });
  if (!response.ok) throw await refusal(response);
  return response;
}

const getJson = async (path) => (await call(path)).json();

// Only XMLHttpRequest tells how much of an upload has gone.
function post(path, form, onProgress) {
  return new Promise((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", path);
    request.setRequestHeader("authorization", authorization);
    request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.onload = async () => {
      const response = new Response(request.responseText, { status: request.status });
      response.ok ? resolve(response.json()) : reject(await refusal(response));
    };
    request.send(form);
  });
}

function showError(error) {
  byId("error").textContent = error?.message ?? "";
  byId("error").hidden = !error;
  if (error) byId("error").scrollIntoView({ block: "nearest" });
}

// Whatever an event's handler throws is shown to the user.
addEventListener("unhandledrejection", (event) => {
  event.preventDefault();
  showError(event.reason);
});
