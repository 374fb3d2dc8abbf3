//! Finds the numbers that JSON would write as null, and could then not read.

use std::fmt;

use serde::{Serialize, ser};

/// Whether no float of `value` is a NaN or an infinity. Any other fault shows when it is written.
pub(super) fn is_finite(value: &impl Serialize) -> bool {
    !matches!(value.serialize(Probe), Err(Fault::NotFinite))
}

#[derive(Debug, thiserror::Error)]
#[error("{self:?}")]
enum Fault {
    NotFinite,
    Other,
}

impl ser::Error for Fault {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self::Other
    }
}

/// A serializer that writes nothing.
struct Probe;

type Text = &'static str;

macro_rules! pass_over {
    ($result:tt: $($method:ident($($argument:ty),*))*) => {$(
        fn $method(self, $(_: $argument),*) -> Result<$result, Fault> {
            Ok($result)
        }
    )*};
}

macro_rules! look_into {
    ($receiver:ty: $($method:ident($($argument:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self: $receiver, $(_: $argument,)* value: &T) -> Result<(), Fault> {
            value.serialize(Probe)
        }
    )*};
}

macro_rules! compounds {
    ($($name:ident: $($method:ident($($argument:ty),*))*;)*) => {$(
        impl ser::$name for Probe {
            type Ok = ();
            type Error = Fault;
            look_into!(&mut Self: $($method($($argument),*))*);
            pass_over!((): end());
        }
    )*};
}

compounds! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeTupleStruct: serialize_field();
    SerializeTupleVariant: serialize_field();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(Text);
    SerializeStructVariant: serialize_field(Text);
}

impl ser::Serializer for Probe {
    type Ok = ();
    type Error = Fault;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    fn serialize_f32(self, number: f32) -> Result<(), Fault> {
        self.serialize_f64(number.into())
    }

    fn serialize_f64(self, number: f64) -> Result<(), Fault> {
        if number.is_finite() { Ok(()) } else { Err(Fault::NotFinite) }
    }

    fn collect_str<T: fmt::Display + ?Sized>(self, _: &T) -> Result<(), Fault> {
        Ok(())
    }

    pass_over!(():
        serialize_bool(bool) serialize_char(char) serialize_str(&str) serialize_bytes(&[u8])
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64) serialize_i128(i128)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64) serialize_u128(u128)
        serialize_none() serialize_unit() serialize_unit_struct(Text) serialize_unit_variant(Text, u32, Text)
    );
    pass_over!(Probe:
        serialize_seq(Option<usize>) serialize_map(Option<usize>) serialize_tuple(usize)
        serialize_tuple_struct(Text, usize) serialize_tuple_variant(Text, u32, Text, usize)
        serialize_struct(Text, usize) serialize_struct_variant(Text, u32, Text, usize)
    );
    look_into!(Self:
        serialize_some() serialize_newtype_struct(Text) serialize_newtype_variant(Text, u32, Text)
    );
}
