/** The console's files. They are text in modules, so that every build carries them as they are. */
import type { Table } from "../../../core/data.ts";
import { APP } from "./app.ts";
import { CALL } from "./call.ts";
import { DOM } from "./dom.ts";
import { LEDGER } from "./ledger.ts";
import { RUNNING } from "./running.ts";
import { SIGN_IN } from "./sign_in.ts";
import { STYLE } from "./style.ts";
import { WAITING } from "./waiting.ts";

const HTML = `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>toolclad</title>
<link rel="icon" href="console/icon.svg">
<link rel="stylesheet" href="console/style.css">
<script type="module" src="console/script.js"></script>
</head>
<body>
<header>
  <div class="bar">
    <span class="brand"><img src="console/icon.svg" alt="" width="22" height="22">toolclad</span>
    <nav aria-label="Pages" hidden>
      <a href="#/waiting">Waiting <span class="count urgent" id="waiting"></span></a>
      <a href="#/running">Running <span class="count" id="running"></span></a>
      <a href="#/ledger">Ledger</a>
    </nav>
    <div class="account" hidden><span id="who"></span><button id="leave">Sign out</button></div>
  </div>
  <p id="trouble" role="alert"></p>
  <p id="news" class="unseen" role="status"></p>
</header>
<main><noscript><h1>The console needs JavaScript</h1></noscript></main>
</body>
</html>
`;

const ICON = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24">
<path fill="#2f6fde" d="M12 1l9 4v7c0 5-4 9.5-9 11-5-1.5-9-6-9-11V5z"/>
<path fill="none" stroke="#fff" stroke-width="2.2" d="M7.5 12l3 3 6-6"/>
</svg>
`;

const SCRIPT = [DOM, SIGN_IN, WAITING, RUNNING, LEDGER, CALL, APP].join("");

export const FILES: Table<{ type: string; text: string }> = {
  "/console": { type: "text/html", text: HTML },
  "/console/icon.svg": { type: "image/svg+xml", text: ICON },
  "/console/style.css": { type: "text/css", text: STYLE },
  "/console/script.js": { type: "text/javascript", text: SCRIPT },
};
