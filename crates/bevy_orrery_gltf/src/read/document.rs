//! A file's JSON. The items of its lists stay text until they are asked for.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;
use std::fmt;
use std::ops::Range;

use serde::Deserializer;
use serde::de::{
    DeserializeOwned, DeserializeSeed, Error, IgnoredAny, MapAccess, SeqAccess, Visitor,
};
use serde_json::Value;
use serde_json::value::RawValue;

use super::container::VERSION_1;
use super::report::Notes;
use crate::GltfError;
use crate::budget::{Budget, MAX_BYTES};
use crate::error::invalid;
use crate::json::{self, DUPLICATE_KEY, Lenient, Object};
use crate::list::{List, Lists};

/// How many characters an error quotes.
const QUOTED: usize = 16;
/// The bytes that an item of a list takes once it is parsed, however short its text is.
const ITEM: u64 = 256;

pub struct Document {
    pub text: String,
    /// Where each item of the root's own lists is in the text.
    spans: Lists<Vec<Range<u32>>>,
    /// All other members of the root.
    pub root: Value,
}

impl Document {
    pub fn parse(text: String, budget: &mut Budget, notes: &mut Notes) -> Result<Self, GltfError> {
        if text.len() as u64 > MAX_BYTES {
            return Err(invalid("the JSON", "it is longer than 4 GiB"));
        }
        let (repairs, refusal, objects) =
            (RefCell::new(BTreeSet::new()), RefCell::new(None), RefCell::default());
        let repaired = |repair| _ = repairs.borrow_mut().insert(repair);
        let mut parser = serde_json::Deserializer::from_str(&text);
        let (root, spans) = parser
            .deserialize_map(Root {
                text: &text,
                budget: Cell::from_mut(budget),
                repaired: &repaired,
                refusal: &refusal,
                objects: &objects,
            })
            .and_then(|parsed| parser.end().map(|()| parsed))
            .map_err(|error| refusal.take().unwrap_or_else(|| syntax_error(&text, &error)))?;
        let document = Self { text, spans, root: root.into() };
        repairs.take().into_iter().for_each(|repair| notes.repaired("the JSON", repair));
        document.check_objects(&objects.take(), notes)?;
        document.check_version()?;
        Ok(document)
    }

    /// Of the lists that are objects, as all were in glTF 1.
    fn check_objects(
        &self,
        objects: &Lists<Option<usize>>,
        notes: &mut Notes,
    ) -> Result<(), GltfError> {
        const PROBLEM: &str = "it is an object, and should be a list";
        for list in List::ALL {
            match objects[list] {
                None => {}
                Some(_) if self.check_version().is_err() => {
                    let problem = "it is an object, as in glTF 1, and only glTF 2 is read";
                    return Err(invalid(list.name(), problem));
                }
                Some(0) => notes.repaired(list.name(), "an empty object is taken as an empty list"),
                Some(_) if matches!(list, List::Nodes | List::Scenes) => {
                    return Err(invalid(list.name(), PROBLEM));
                }
                Some(_) => notes.dropped(list.name(), PROBLEM),
            }
        }
        Ok(())
    }

    fn check_version(&self) -> Result<(), GltfError> {
        let version = |key| match &self.root["asset"][key] {
            Value::String(text) => Some(text.trim().to_owned()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        let stated = version("version")
            .ok_or_else(|| invalid("asset.version", "it is missing, so this JSON is not glTF 2"))?;
        match (stated.split('.').next(), version("minVersion")) {
            (Some("2"), Some(least)) if least.parse().is_ok_and(|least: f32| least > 2.0) => Err(
                invalid("asset.minVersion", format!("it needs glTF {least}, and only 2.0 is read")),
            ),
            (Some("2"), _) => Ok(()),
            (Some("1"), _) => Err(invalid("asset.version", VERSION_1)),
            _ => Err(invalid("asset.version", format!("it is {stated:?}, and only 2 is read"))),
        }
    }

    pub fn len(&self, list: List) -> usize {
        self.held_by_extension(list).map_or(self.spans[list].len(), <[_]>::len)
    }

    fn held_by_extension(&self, list: List) -> Option<&[Value]> {
        Some(json::items(&self.root["extensions"][list.extension()?][list.name()]))
    }

    /// An item that the list has.
    pub fn value(&self, list: List, index: usize, notes: &mut Notes) -> Result<Value, GltfError> {
        if let Some(items) = self.held_by_extension(list) {
            return Ok(items[index].clone());
        }
        let (notes, Range { start, end }) = (RefCell::new(notes), self.spans[list][index].clone());
        let repaired = |repair: &'static str| notes.borrow_mut().repaired(list.name(), repair);
        let (lenient, text) = (Lenient::new(&repaired), &self.text[start as usize..end as usize]);
        lenient
            .parse(text)
            .map_err(|error| invalid(list.at(index), format!("{error} of its own text")))
    }

    /// Each item of a list, as one of our types.
    pub fn all<T: DeserializeOwned>(
        &self,
        list: List,
        notes: &mut Notes,
    ) -> impl Iterator<Item = Result<T, GltfError>> {
        (0..self.len(list))
            .map(move |index| json::typed(self.value(list, index, notes)?, list.at(index)))
    }

    /// The names in `extensionsUsed` or `extensionsRequired`.
    pub fn extension_names(&self, key: &str) -> impl Iterator<Item = &str> {
        json::items(&self.root[key]).iter().filter_map(Value::as_str)
    }
}

/// Quotes the text at the fault, which so shows a `NaN`, a comment or whatever JSON lacks.
fn syntax_error(text: &str, error: &serde_json::Error) -> GltfError {
    let line = text.lines().nth(error.line().saturating_sub(1)).unwrap_or_default();
    let rest = &line[line.floor_char_boundary(error.column().saturating_sub(1))..];
    match rest.chars().take(QUOTED).collect::<String>() {
        found if error.is_syntax() => {
            invalid("the JSON", format!("{error}, where it has {found:?}"))
        }
        _ => invalid("the JSON", error),
    }
}

#[derive(Clone, Copy)]
struct Root<'a> {
    text: &'a str,
    budget: &'a Cell<Budget>,
    repaired: &'a dyn Fn(&'static str),
    /// Why parsing was stopped, where the parser's own error cannot say it.
    refusal: &'a RefCell<Option<GltfError>>,
    /// For each list that is an object, how many members it has.
    objects: &'a RefCell<Lists<Option<usize>>>,
}

impl Root<'_> {
    fn refuse<E: Error>(&self, error: GltfError) -> E {
        self.refusal.replace(Some(error));
        E::custom("refused")
    }
}

impl<'de> Visitor<'de> for Root<'_> {
    type Value = (Object, Lists<Vec<Range<u32>>>);

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a glTF document")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let (mut root, mut spans) = Self::Value::default();
        while let Some(key) = members.next_key::<String>()? {
            match List::ALL.into_iter().find(|it| it.extension().is_none() && it.name() == key) {
                Some(list) => {
                    if !spans[list].is_empty() {
                        (self.repaired)(DUPLICATE_KEY);
                    }
                    spans[list] = members.next_value_seed(Spans(self, list))?;
                }
                None => Lenient::new(self.repaired).member(key, &mut members, &mut root)?,
            }
        }
        Ok((root, spans))
    }
}

/// Finds the items of one list.
struct Spans<'a>(Root<'a>, List);

impl<'de> DeserializeSeed<'de> for Spans<'_> {
    type Value = Vec<Range<u32>>;

    fn deserialize<D: Deserializer<'de>>(self, json: D) -> Result<Self::Value, D::Error> {
        json.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Spans<'_> {
    type Value = Vec<Range<u32>>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "a list of {}", self.1.name())
    }

    fn visit_unit<E>(self) -> Result<Self::Value, E> {
        Ok(Vec::new())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<Self::Value, A::Error> {
        let mut count = 0;
        while members.next_entry::<IgnoredAny, IgnoredAny>()?.is_some() {
            count += 1;
        }
        self.0.objects.borrow_mut()[self.1] = Some(count);
        Ok(Vec::new())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<Self::Value, A::Error> {
        let Self(root, list) = self;
        let mut budget = root.budget.get();
        let mut spans = Vec::new();
        while let Some(item) = items.next_element::<&RawValue>()? {
            budget.spend(ITEM, "items", list.name()).map_err(|error| root.refuse(error))?;
            let start = item.get().as_ptr().addr() - root.text.as_ptr().addr();
            spans.push(start as u32..(start + item.get().len()) as u32);
        }
        root.budget.set(budget);
        Ok(spans)
    }
}
