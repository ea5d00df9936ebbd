// Records all that a page's scripts send and receive. Firefox's driver reports neither bodies nor frames, so the page does.

const PREFIX = 'traffic ';

function tap(prefix) {
  const note = (entry) => console.debug(prefix + JSON.stringify(entry));
  const plainFetch = window.fetch.bind(window);
  window.fetch = async (url, options) => {
    note({ url: String(url), sent: String(options?.body ?? '') });
    const response = await plainFetch(url, options);
    note({ url: String(url), received: await response.clone().text() });
    return response;
  };
  window.WebSocket = class extends WebSocket {
    constructor(url) {
      super(url);
      this.addEventListener('message', ({ data }) => note({ url, received: data }));
    }

    send(text) {
      note({ url: this.url, sent: text });
      super.send(text);
    }
  };
}

/** A page at the leaderboard, and a list that fills with `{url, sent}` and `{url, received}`, across reloads. */
export async function openTapped(app, test, options) {
  const page = await app.open(test, 'leaderboard', options);
  const traffic = [];
  page.on('console', (message) => message.text().startsWith(PREFIX) && traffic.push(JSON.parse(message.text().slice(PREFIX.length))));
  await page.addInitScript(tap, PREFIX);
  return { page, traffic };
}
