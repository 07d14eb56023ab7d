// The declarations of observation.js.
export { encode } from "./types.js";
