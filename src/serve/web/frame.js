// What the page and a program that embeds it tell each other.

const TOKEN_MESSAGES = ["managed-mcp-management-token", "cpp-indexer-management-token"];

/** @param {(token: string) => unknown} logIn */
export function talkToParent(logIn) {
  if (window.parent === window) return;
  document.documentElement.classList.add("framed");
  window.addEventListener("message", ({ source, data }) => {
    const isToken = TOKEN_MESSAGES.includes(data?.type) && typeof data.token === "string";
    if (source === window.parent && isToken) logIn(data.token);
  });
  new ResizeObserver(() => {
    const height = document.body.scrollHeight;
    const { scrollHeight } = document.documentElement;
    window.parent.postMessage(
      { type: "managed-mcp-ui-height", height, contentHeight: height, scrollHeight },
      "*",
    );
  }).observe(document.body);
}
