/** A phone, held either way. The style sheets have the same condition. */
export const SMALL_SCREEN = matchMedia("(max-width: 900px), (max-height: 500px)");
