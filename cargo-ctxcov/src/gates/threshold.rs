//! The minimum percentage of a gate. It is a fixed-point number, so rounding never decides a verdict.

use crate::criteria::Figure;
use std::fmt;
use std::str::FromStr;

const MAX_DECIMALS: usize = 9;
const ONE_PERCENT: u128 = 10_u128.pow(MAX_DECIMALS as u32);
const HUNDRED_PERCENT: u128 = 100 * ONE_PERCENT;

/// In billionths of a percent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Threshold(u128);

impl Threshold {
    /// How many more goals must be covered, or mutants detected, to reach the threshold.
    pub fn shortfall(self, figure: Figure) -> usize {
        let needed = (self.0 * figure.total as u128).div_ceil(HUNDRED_PERCENT) as usize;
        needed.saturating_sub(figure.covered)
    }
}

impl FromStr for Threshold {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = text.trim().trim_end_matches('%');
        let (whole, decimals) = number.split_once('.').unwrap_or((number, ""));
        let digits = format!("{whole}{decimals:0<MAX_DECIMALS$}");
        let is_number =
            !whole.is_empty() && decimals.len() <= MAX_DECIMALS && digits.bytes().all(|byte| byte.is_ascii_digit());
        let value = digits.parse().ok().filter(|value| is_number && *value <= HUNDRED_PERCENT);
        value.map(Self).ok_or_else(|| {
            format!("`{text}` is no percentage; write a number from 0 to 100, with at most {MAX_DECIMALS} decimals")
        })
    }
}

impl fmt::Display for Threshold {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let whole = self.0 / ONE_PERCENT;
        let decimals = self.0 % ONE_PERCENT;
        let number = format!("{whole}.{decimals:0MAX_DECIMALS$}");
        write!(formatter, "{}%", number.trim_end_matches('0').trim_end_matches('.'))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;

    #[test]
    fn a_figure_that_only_rounds_to_the_threshold_misses_it() {
        let two_thirds = Figure { covered: 2, total: 3 };
        let shortfalls =
            ["66.666", "66.67", "100", "0"].map(|text| text.parse::<Threshold>().unwrap().shortfall(two_thirds));
        assert_eq!(shortfalls, [0, 1, 1, 0]);
    }

    #[test]
    fn only_percentages_parse() {
        for text in ["", "101", "-1", "1e1", "NaN", "80.0000000001", ".", "+5"] {
            assert!(text.parse::<Threshold>().is_err(), "{text}");
        }
        assert_eq!(
            ["80.50%", "100", "0"].map(|text| text.parse::<Threshold>().unwrap().to_string()),
            ["80.5%", "100%", "0%"]
        );
    }

    proptest! {
        #![proptest_config(crate::seeded())]
        #[test]
        fn the_shortfall_is_the_least_that_passes(
            tenths in 0..=1000_usize,
            total in 1..500_usize,
            share in 0..=100_usize,
        ) {
            let covered = total * share / 100;
            let threshold: Threshold = format!("{}.{}", tenths / 10, tenths % 10).parse().unwrap();
            let shortfall = threshold.shortfall(Figure { covered, total });
            prop_assert_eq!(Some(shortfall), (0..=total).find(|more| (covered + more) * 1000 >= tenths * total));
        }
    }
}
