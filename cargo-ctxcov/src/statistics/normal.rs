//! The standard normal distribution.

use std::f64::consts::TAU;

/// The probability density φ(z).
pub fn density(z: f64) -> f64 {
    (-0.5 * z * z).exp() / TAU.sqrt()
}

/// |z| for the z at which Φ(z) equals `probability`. The probability must be between 0 and 1.
///
/// The error grows in the tails, from about 1e-14 at 0.01 to 1e-11 at one in a million.
pub fn absolute_quantile(probability: f64) -> f64 {
    let wanted_area = (probability - 0.5).abs();
    // Newton's method. The area is concave in z, so each step from 0 moves up and none passes the root.
    let mut z = 0.0;
    loop {
        let next = z + (wanted_area - area_from_zero(z)) / density(z);
        if next <= z {
            return z;
        }
        z = next;
    }
}

/// Φ(z) - 1/2, by the series φ(z) · (z + z³/3 + z⁵/(3·5) + …).
fn area_from_zero(z: f64) -> f64 {
    let mut sum = 0.0;
    let mut term = z;
    let mut divisor = 1.0;
    while sum + term > sum {
        sum += term;
        divisor += 2.0;
        term *= z * z / divisor;
    }
    density(z) * sum
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_density_matches_reference_values() {
        let references =
            [(0.0, 0.398_942_280_401_432_7), (1.0, 0.241_970_724_519_143_37), (-2.5, 0.017_528_300_493_568_54)];
        for (z, expected) in references {
            assert!((density(z) - expected).abs() < 1e-15, "{z}: {}", density(z));
        }
    }

    #[test]
    fn the_quantile_matches_reference_values() {
        let references = [
            (0.01, 2.326_347_874_040_840_8),
            (0.1, 1.281_551_565_544_600_8),
            (0.5, 0.0),
            (0.51, 0.025_068_908_258_711_057),
            (0.75, 0.674_489_750_196_081_7),
            (0.975, 1.959_963_984_540_053_6),
            (0.99, 2.326_347_874_040_840_8),
        ];
        for (probability, expected) in references {
            let found = absolute_quantile(probability);
            assert!((found - expected).abs() < 1e-13, "{probability}: {found}");
        }
    }
}
