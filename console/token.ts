/**
 * The console's token, from the address. People paste it there as it stands in their config, so `+` is not a space
 * and `&` does not end it.
 */
function tokenInAddress(): string {
  const typed = /[?&]token=(.*)/.exec(location.search)?.[1] ?? '';
  try {
    return decodeURIComponent(typed);
  } catch {
    return typed;
  }
}

export const token = tokenInAddress();
