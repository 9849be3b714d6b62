//! The primitive values that can be compared, and Rust's operators on them.

use std::any::Any;
use std::cmp::Ordering;
use std::fmt;

/// One operand of one evaluation: a [`Value`], or one of the two constants below. The upper half gives the type.
pub type Slot = u128;

/// The operand was skipped, as the right side of `&&` may be.
pub const NOT_EVALUATED: Slot = 1 << 64;
/// The operand's type is not primitive.
pub const OPAQUE: Slot = 2 << 64;

const BOOL: u64 = 3;
const CHAR: u64 = 4;
const F32: u64 = 5;
const F64: u64 = 6;
/// An integer's type is its number of bits, with this added if it is signed.
const SIGNED: u64 = 0x100;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Bool(bool),
    Char(char),
    Integer(Integer),
    F32(f32),
    F64(f64),
}

/// An integer of at most 64 bits, so that `i128` holds what an operator makes of it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    pub number: i128,
    pub bits: u32,
    pub is_signed: bool,
}

/// A binary operator. Its number is the byte that stands for it in a program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u8)]
pub enum Operator {
    Add = b'+',
    Subtract = b'-',
    Multiply = b'*',
    Divide = b'/',
    Remainder = b'%',
    BitAnd = b'&',
    BitOr = b'|',
    BitXor = b'^',
    ShiftLeft = b'L',
    ShiftRight = b'R',
    And = b'A',
    Or = b'O',
    Equal = b'=',
    NotEqual = b'#',
    Less = b'<',
    LessOrEqual = b'[',
    Greater = b'>',
    GreaterOrEqual = b']',
}

impl Operator {
    /// Each operator, and how Rust spells it.
    pub const SPELLINGS: [(Self, &str); 18] = [
        (Self::Add, "+"),
        (Self::Subtract, "-"),
        (Self::Multiply, "*"),
        (Self::Divide, "/"),
        (Self::Remainder, "%"),
        (Self::BitAnd, "&"),
        (Self::BitOr, "|"),
        (Self::BitXor, "^"),
        (Self::ShiftLeft, "<<"),
        (Self::ShiftRight, ">>"),
        (Self::And, "&&"),
        (Self::Or, "||"),
        (Self::Equal, "=="),
        (Self::NotEqual, "!="),
        (Self::Less, "<"),
        (Self::LessOrEqual, "<="),
        (Self::Greater, ">"),
        (Self::GreaterOrEqual, ">="),
    ];

    pub fn is_comparison(self) -> bool {
        use Operator::*;
        matches!(self, Equal | NotEqual | Less | LessOrEqual | Greater | GreaterOrEqual)
    }

    /// The result of a comparison whose left side has this `ordering` against its right. `None` stands for a NaN.
    pub fn holds_for(self, ordering: Option<Ordering>) -> bool {
        match self {
            Self::NotEqual => ordering != Some(Ordering::Equal),
            Self::Less => ordering.is_some_and(Ordering::is_lt),
            Self::LessOrEqual => ordering.is_some_and(Ordering::is_le),
            Self::Greater => ordering.is_some_and(Ordering::is_gt),
            Self::GreaterOrEqual => ordering.is_some_and(Ordering::is_ge),
            _ => ordering == Some(Ordering::Equal),
        }
    }
}

impl Integer {
    pub fn min(self) -> i128 {
        if self.is_signed { -(1 << (self.bits - 1)) } else { 0 }
    }

    pub fn max(self) -> i128 {
        self.min() + (1 << self.bits) - 1
    }

    /// `number` in this type, if it fits.
    pub fn checked(self, number: i128) -> Option<Self> {
        (self.min()..=self.max()).contains(&number).then_some(Self { number, ..self })
    }

    /// The low bits of `number`, in this type.
    fn wrapped(self, number: i128) -> Self {
        let unused_bits = i128::BITS - self.bits;
        let high = number << unused_bits;
        let number = if self.is_signed { high >> unused_bits } else { (high as u128 >> unused_bits) as i128 };
        Self { number, ..self }
    }

    fn has_type_of(self, other: Self) -> bool {
        self.bits == other.bits && self.is_signed == other.is_signed
    }

    fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        let (left, right) = (self.number, other.number);
        let shift = || u32::try_from(right).ok().filter(|shift| *shift < self.bits);
        // `MIN % -1` panics just as `MIN / -1` does.
        let quotient = || self.checked(left.checked_div(right)?);
        match operator {
            Operator::ShiftLeft => Some(self.wrapped(left << shift()?)),
            Operator::ShiftRight => self.checked(left >> shift()?),
            _ if !self.has_type_of(other) => None,
            Operator::Add => self.checked(left + right),
            Operator::Subtract => self.checked(left - right),
            Operator::Multiply => self.checked(left.checked_mul(right)?),
            Operator::Divide => quotient(),
            Operator::Remainder => quotient().and_then(|_| self.checked(left % right)),
            Operator::BitAnd => self.checked(left & right),
            Operator::BitOr => self.checked(left | right),
            Operator::BitXor => self.checked(left ^ right),
            _ => None,
        }
    }
}

macro_rules! float_arithmetic {
    ($left:ident, $operator:ident, $right:ident) => {
        match $operator {
            Operator::Add => Some($left + $right),
            Operator::Subtract => Some($left - $right),
            Operator::Multiply => Some($left * $right),
            Operator::Divide => Some($left / $right),
            Operator::Remainder => Some($left % $right),
            _ => None,
        }
    };
}

impl Value {
    /// The value behind one or two references, if it is primitive.
    pub(super) fn behind(reference: &dyn Any) -> Option<Self> {
        let type_id = reference.type_id();
        macro_rules! try_type {
            ($type:ty, $to_value:expr) => {
                if type_id == std::any::TypeId::of::<&$type>() {
                    return reference.downcast_ref::<&$type>().map(|value| $to_value(**value));
                }
                if type_id == std::any::TypeId::of::<&&$type>() {
                    return reference.downcast_ref::<&&$type>().map(|value| $to_value(***value));
                }
            };
        }
        macro_rules! try_integers {
            ($($type:ty),*) => {$(
                try_type!($type, |number| {
                    Self::Integer(Integer { number: number as i128, bits: <$type>::BITS, is_signed: <$type>::MIN != 0 })
                });
            )*};
        }
        try_type!(bool, Self::Bool);
        try_integers!(usize, u8, u32, u64, i32, i64, isize, u16, i16, i8);
        try_type!(char, Self::Char);
        try_type!(f64, Self::F64);
        try_type!(f32, Self::F32);
        None
    }

    pub fn to_slot(self) -> Slot {
        let (type_code, bits) = match self {
            Self::Bool(value) => (BOOL, value.into()),
            Self::Char(value) => (CHAR, value.into()),
            Self::F32(value) => (F32, value.to_bits().into()),
            Self::F64(value) => (F64, value.to_bits()),
            Self::Integer(Integer { number, bits, is_signed }) => {
                (u64::from(bits) + if is_signed { SIGNED } else { 0 }, number as u64)
            }
        };
        Slot::from(type_code) << 64 | Slot::from(bits)
    }

    pub fn from_slot(slot: Slot) -> Option<Self> {
        let type_code = (slot >> 64) as u64;
        let bits = slot as u64;
        match (type_code, type_code & !SIGNED) {
            (BOOL, _) => Some(Self::Bool(bits != 0)),
            (CHAR, _) => char::from_u32(bits as u32).map(Self::Char),
            (F32, _) => Some(Self::F32(f32::from_bits(bits as u32))),
            (F64, _) => Some(Self::F64(f64::from_bits(bits))),
            (_, width @ (8 | 16 | 32 | 64)) => {
                let zero = Integer { number: 0, bits: width as u32, is_signed: type_code & SIGNED != 0 };
                Some(Self::Integer(zero.wrapped(bits.into())))
            }
            _ => None,
        }
    }

    /// `number` in this value's type, if that is a number's type and holds it.
    pub fn with_number(self, number: i128) -> Option<Self> {
        match self {
            Self::Integer(integer) => integer.checked(number).map(Self::Integer),
            Self::F32(_) => Some(Self::F32(number as f32)),
            Self::F64(_) => Some(Self::F64(number as f64)),
            Self::Bool(_) | Self::Char(_) => None,
        }
    }

    /// Whether a program could not tell the two apart. So 0.0 is not -0.0, and one NaN is as any other.
    pub fn is_same_as(self, other: Self) -> bool {
        let is_nan = |value: Self| value.ordering(value) == Some(None);
        self.to_slot() == other.to_slot() || is_nan(self) && is_nan(other)
    }

    /// As `partial_cmp`. The outer `None` means that the types differ.
    pub fn ordering(self, other: Self) -> Option<Option<Ordering>> {
        match (self, other) {
            (Self::Bool(left), Self::Bool(right)) => Some(left.partial_cmp(&right)),
            (Self::Char(left), Self::Char(right)) => Some(left.partial_cmp(&right)),
            (Self::F32(left), Self::F32(right)) => Some(left.partial_cmp(&right)),
            (Self::F64(left), Self::F64(right)) => Some(left.partial_cmp(&right)),
            (Self::Integer(left), Self::Integer(right)) if left.has_type_of(right) => {
                Some(left.number.partial_cmp(&right.number))
            }
            _ => None,
        }
    }

    /// A number that grows with the distance between two values of one type.
    pub fn distance_to(self, other: Self) -> u64 {
        match (self, other) {
            (Self::Integer(left), Self::Integer(right)) => left.number.abs_diff(right.number) as u64,
            (Self::Char(left), Self::Char(right)) => u64::from(left).abs_diff(right.into()),
            (Self::F32(left), Self::F32(right)) => (left - right).abs().to_bits().into(),
            (Self::F64(left), Self::F64(right)) => (left - right).abs().to_bits(),
            _ => 0,
        }
    }

    /// `None` if the operator would panic or wrap around, or does not take these types.
    pub(super) fn apply(self, operator: Operator, other: Self) -> Option<Self> {
        if operator.is_comparison() {
            return Some(Self::Bool(operator.holds_for(self.ordering(other)?)));
        }
        match (self, operator, other) {
            (Self::Integer(left), _, Self::Integer(right)) => left.apply(operator, right).map(Self::Integer),
            (Self::F32(left), _, Self::F32(right)) => float_arithmetic!(left, operator, right).map(Self::F32),
            (Self::F64(left), _, Self::F64(right)) => float_arithmetic!(left, operator, right).map(Self::F64),
            (Self::Bool(left), Operator::BitAnd, Self::Bool(right)) => Some(Self::Bool(left & right)),
            (Self::Bool(left), Operator::BitOr, Self::Bool(right)) => Some(Self::Bool(left | right)),
            (Self::Bool(left), Operator::BitXor, Self::Bool(right)) => Some(Self::Bool(left ^ right)),
            _ => None,
        }
    }

    /// Rust's `!`.
    pub(super) fn inverted(self) -> Option<Self> {
        match self {
            Self::Bool(value) => Some(Self::Bool(!value)),
            Self::Integer(integer) => Some(Self::Integer(integer.wrapped(!integer.number))),
            _ => None,
        }
    }

    /// Rust's unary `-`.
    pub(super) fn negated(self) -> Option<Self> {
        match self {
            Self::Integer(integer) => integer.checked(-integer.number).map(Self::Integer),
            Self::F32(value) => Some(Self::F32(-value)),
            Self::F64(value) => Some(Self::F64(-value)),
            Self::Bool(_) | Self::Char(_) => None,
        }
    }
}

/// As `Debug` writes the value's own type.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Bool(value) => write!(formatter, "{value}"),
            Self::Char(value) => write!(formatter, "{value:?}"),
            Self::Integer(integer) => write!(formatter, "{}", integer.number),
            Self::F32(value) => write!(formatter, "{value:?}"),
            Self::F64(value) => write!(formatter, "{value:?}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn value<T: 'static>(primitive: T) -> Value {
        let reference: &'static T = Box::leak(Box::new(primitive));
        Value::behind(&reference).unwrap()
    }

    #[test]
    fn each_primitive_survives_a_slot() {
        let values = [value(true), value('é'), value(u64::MAX), value(i8::MIN), value(&-7_i64), value(-0.5_f32)];
        let texts = values.map(|each| Value::from_slot(each.to_slot()).unwrap().to_string());
        assert_eq!(texts, ["true", "'é'", "18446744073709551615", "-128", "-7", "-0.5"]);
        assert_eq!([NOT_EVALUATED, OPAQUE].map(Value::from_slot), [None, None]);
        assert_eq!(Value::behind(&"text"), None);
    }

    #[test]
    fn operators_agree_with_rust_on_every_pair_of_bytes() {
        macro_rules! check {
            ($type:ty) => {
                let all: Vec<_> = (<$type>::MIN..=<$type>::MAX).map(|number| (number, value(number))).collect();
                let slot_of = |number: $type| all[number.wrapping_sub(<$type>::MIN) as u8 as usize].1;
                for (&(a, left), &(b, right)) in all.iter().flat_map(|left| all.iter().map(move |right| (left, right)))
                {
                    let shift = u32::try_from(b).ok();
                    let expected = [
                        (Operator::Add, a.checked_add(b)),
                        (Operator::Subtract, a.checked_sub(b)),
                        (Operator::Multiply, a.checked_mul(b)),
                        (Operator::Divide, a.checked_div(b)),
                        (Operator::Remainder, a.checked_rem(b)),
                        (Operator::BitAnd, Some(a & b)),
                        (Operator::BitOr, Some(a | b)),
                        (Operator::BitXor, Some(a ^ b)),
                        (Operator::ShiftLeft, shift.and_then(|shift| a.checked_shl(shift))),
                        (Operator::ShiftRight, shift.and_then(|shift| a.checked_shr(shift))),
                    ];
                    for (operator, result) in expected {
                        assert_eq!(left.apply(operator, right), result.map(slot_of), "{a} {operator:?} {b}");
                    }
                    assert_eq!(left.apply(Operator::LessOrEqual, right), Some(Value::Bool(a <= b)));
                    assert_eq!(left.inverted(), Some(slot_of(!a)));
                }
            };
        }
        check!(u8);
        check!(i8);
    }

    #[test]
    fn floats_keep_their_oddities() {
        let nan = value(f64::NAN);
        assert_eq!(nan.apply(Operator::GreaterOrEqual, nan), Some(Value::Bool(false)));
        assert_eq!(nan.apply(Operator::NotEqual, nan), Some(Value::Bool(true)));
        assert!(nan.is_same_as(nan.negated().unwrap()));
        assert!(!value(0.0).is_same_as(value(-0.0)));
    }
}
