//! Where a polynomial of low degree changes sign.

/// Enough to find a time within a tick to a trillionth of a second.
const HALVINGS: usize = 38;

/// Coefficients, from the constant to the fourth power.
pub(crate) type Quartic = [f64; 5];

/// Calls `found` with each time in the span at which the polynomial changes sign, in order.
///
/// Between two turning points it is monotonic, so halving cannot miss a root. The closed forms
/// would lose every digit when a drone hardly accelerates, which is the usual case.
pub(crate) fn roots(polynomial: Quartic, (from, to): (f64, f64), found: &mut dyn FnMut(f64)) {
    let is_negative = |t: f64| polynomial.iter().rev().fold(0.0, |sum, term| sum * t + term) < 0.0;
    // The other terms together are too small to outweigh the constant.
    let variation = polynomial[1..].iter().rev().fold(0.0, |sum, term| (sum + term.abs()) * to);
    if variation <= polynomial[0].abs() {
        return;
    }
    let mut start = from;
    let mut search_until = |end: f64| {
        let (mut low, mut high) = (std::mem::replace(&mut start, end), end);
        let starts_negative = is_negative(low);
        if starts_negative != is_negative(high) {
            for _ in 0..HALVINGS {
                let middle = 0.5 * (low + high);
                *(if is_negative(middle) == starts_negative { &mut low } else { &mut high }) =
                    middle;
            }
            found(high);
        }
    };
    roots(derivative(polynomial), (from, to), &mut search_until);
    search_until(to);
}

pub(crate) fn derivative([_, linear, square, cube, fourth]: Quartic) -> Quartic {
    [linear, 2.0 * square, 3.0 * cube, 4.0 * fourth, 0.0]
}
