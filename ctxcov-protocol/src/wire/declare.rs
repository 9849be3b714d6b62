//! Macros that declare a type together with its encoder and decoder, so that the three cannot disagree.

/// Declares structs whose fields are all [`Wire`](super::Wire).
macro_rules! message {
    ($(
        $(#[$attribute:meta])*
        pub struct $name:ident { $($(#[$field_attribute:meta])* pub $field:ident: $type:ty,)* }
    )*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub struct $name { $($(#[$field_attribute])* pub $field: $type,)* }

        impl $crate::wire::Wire for $name {
            fn write(&self, text: &mut String) {
                text.push('(');
                $($crate::wire::write_field(text, stringify!($field), &self.$field);)*
                text.push(')');
            }

            fn read(reader: &mut $crate::wire::Reader) -> Result<Self, $crate::wire::DecodeError> {
                reader.expect('(')?;
                let value = Self { $($field: $crate::wire::read_field(reader, stringify!($field))?,)* };
                reader.expect(')')?;
                Ok(value)
            }

            fn when_omitted() -> Option<Self> {
                Some(Self { $($field: $crate::wire::Wire::when_omitted()?,)* })
            }

            fn can_be_omitted(&self) -> bool {
                $($crate::wire::Wire::can_be_omitted(&self.$field))&&*
            }
        }
    )*};
}

/// Declares an enum whose variants each hold one [`Wire`](super::Wire) value.
macro_rules! message_enum {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[$variant_attribute:meta])* $variant:ident($type:ty),)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_attribute])* $variant($type),)* }

        impl $crate::wire::Wire for $name {
            fn write(&self, text: &mut String) {
                match self {$(
                    Self::$variant(value) => {
                        text.push_str(concat!(stringify!($variant), ":"));
                        $crate::wire::Wire::write(value, text);
                    }
                )*}
            }

            fn read(reader: &mut $crate::wire::Reader) -> Result<Self, $crate::wire::DecodeError> {
                type ReadVariant = fn(&mut $crate::wire::Reader) -> Result<$name, $crate::wire::DecodeError>;
                let find_variant = |word: &str| -> Option<ReadVariant> {
                    match word {
                        $(stringify!($variant) => Some(|reader| $crate::wire::Wire::read(reader).map(Self::$variant)),)*
                        _ => None,
                    }
                };
                let read_variant = reader.word(concat!("a variant of `", stringify!($name), "`"), find_variant)?;
                reader.expect(':')?;
                read_variant(reader)
            }
        }
    };
}

/// Declares an enum whose variants hold nothing, and are each written as one word.
macro_rules! keyword_enum {
    (
        $(#[$attribute:meta])*
        pub enum $name:ident { $($(#[$variant_attribute:meta])* $variant:ident = $word:literal,)* }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum $name { $($(#[$variant_attribute])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $word,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                match name {
                    $($word => Some(Self::$variant),)*
                    _ => None,
                }
            }
        }

        impl $crate::wire::Wire for $name {
            fn write(&self, text: &mut String) {
                text.push_str(self.name());
            }

            fn read(reader: &mut $crate::wire::Reader) -> Result<Self, $crate::wire::DecodeError> {
                reader.word(concat!("a variant of `", stringify!($name), "`"), Self::from_name)
            }
        }
    };
}
