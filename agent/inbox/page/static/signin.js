// The form that takes a token.

import { keepToken } from "./api.js";

const $ = (id) => document.getElementById(id);

// offerToken takes a token, given by itself or in a link.
export const offerToken = (typed) => keepToken(typed);

// showSignIn puts the form in the place of the page.
export function showSignIn(refused) {
  $("sign-in").hidden = false;
  $("refused").hidden = !refused;
  document.querySelector("main").hidden = true;
}

export function hideSignIn() {
  $("sign-in").hidden = true;
  document.querySelector("main").hidden = false;
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  offerToken(event.target.elements.token.value);
  event.target.reset();
};
