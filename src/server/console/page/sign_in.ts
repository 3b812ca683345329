export const SIGN_IN: string = String.raw`
const PROBLEMS = new Map([
  ["provider", "Signing in at the provider failed. The server's log says why."],
  ["stale", "That sign-in took too long, or began in another browser. Try again."],
  ["outsider", "That account is neither an approver nor a reader here."],
  ["ended", "Your session has ended. Sign in again."],
]);

function signInPage({ provider }, cause) {
  const problem = h("p.problem", { role: "alert" }, PROBLEMS.get(cause));
  const token = h("input", { id: "token", type: "password", required: "", autocomplete: "off" });
  const onsubmit = action(problem, async () => {
    const given = token.value.trim();
    if (!/^[!-~]+$/.test(given)) throw new Error("that is not a token");
    await api("me", { method: "POST", token: given }).catch((error) => {
      throw error.status === 401 ? new Error("that token is not valid") : error;
    });
  });
  // The provider sends the browser back without the part of the address that names a page.
  const onclick = () => sessionStorage.setItem("page", location.hash);
  return {
    title: "Sign in",
    node: h("section.card.sign-in",
      heading("Sign in"),
      h("p.quiet", "Approve calls, watch them run, and read the ledger."),
      problem,
      provider && [
        h("a.button.primary", { href: "console/login", onclick }, "Sign in with your provider"),
        h("p.quiet.or", "or"),
      ],
      h("form", { onsubmit },
        h("label", { for: "token" }, "Token"),
        token,
        h(provider ? "button" : "button.primary", "Sign in with a token"))),
  };
}

function closedPage(message) {
  return {
    title: "Not set up",
    node: h("section.card.sign-in", heading("The console is off"), h("p", sentence(message))),
  };
}
`;
