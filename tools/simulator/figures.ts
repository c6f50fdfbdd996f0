/** How the terminal and the report write numbers. */

/** Only all is 100%, and only none is 0%. */
export function percent(share: number): string {
  const whole = Math.round(share * 100);
  if (whole === 100 && share < 1) return ">99%";
  return whole === 0 && share > 0 ? "<1%" : `${whole}%`;
}

export function ratio(value: number): string {
  return value.toFixed(2);
}

/** A model's figure has no more than two digits' worth of meaning. */
export function roughly(value: number): string {
  return value.toLocaleString("en-US", { maximumSignificantDigits: 2 });
}
