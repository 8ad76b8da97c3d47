// The form that takes a token.

import { keepToken } from "./api.js";
import { warn } from "./notice.js";

const $ = (id) => document.getElementById(id);
let offerRefused = false; // until it is known whether the stored token still works

// offerToken takes a token, given by itself or in a link.
export function offerToken(typed) {
  keepToken(typed, () => {
    offerRefused = true;
  });
}

// showSignIn puts the form in the place of the page.
export function showSignIn(refused) {
  $("sign-in").hidden = false;
  $("refused").hidden = !refused;
  document.querySelector("main").hidden = true;
  offerRefused = false;
}

export function hideSignIn() {
  $("sign-in").hidden = true;
  document.querySelector("main").hidden = false;
  if (offerRefused) warn("That link is out of date. This browser stays signed in.");
  offerRefused = false;
}

$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  offerToken(event.target.elements.token.value);
  event.target.reset();
};
