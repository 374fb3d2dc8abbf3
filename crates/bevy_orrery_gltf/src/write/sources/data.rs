//! Takes the bytes of a file's buffer views and images into the draft.

use std::collections::{HashMap, HashSet};

use bytes::Bytes;
use percent_encoding::percent_decode_str;
use serde_json::Value;

use crate::json;
use crate::list::List;
use crate::read::Content;
use crate::schema::MESHOPT;
use crate::write::draft::{Blob, Draft, Picture, without};
use crate::write::merged::Merged;

impl Draft {
    /// Adds the members of a file's buffers to those of the `one`. Returns, for each that could not be
    /// read, its number in the draft.
    pub fn take_buffers(
        &mut self,
        content: &Content,
        views: &[Value],
        buffers: Vec<Value>,
        one: &mut Merged,
        is_pinned: bool,
    ) -> HashMap<usize, usize> {
        let compressed =
            views.iter().flat_map(|view| MESHOPT.map(|name| &view["extensions"][name]));
        let viewed: HashSet<_> =
            views.iter().chain(compressed).filter_map(|it| json::as_index(&it["buffer"])).collect();
        let mut absent = HashMap::new();
        for (index, buffer) in buffers.into_iter().enumerate() {
            let place = List::Buffers.at(index);
            if content.buffers.get(index).is_some() {
                if !viewed.contains(&index) {
                    self.lose(place, "it has no buffer view, and is left out");
                    continue;
                }
                if is_pinned && index > 0 {
                    self.lose(
                        place,
                        "all buffers become one, and an unknown extension may hold its number",
                    );
                }
                let mut members = without(&buffer, &["uri", "byteLength"]);
                MESHOPT
                    .iter()
                    .for_each(|name| json::set(&mut members, &["extensions", name], None));
                for path in one.add(members) {
                    self.lose(format_args!("{place}.{path}"), "all buffers become one");
                }
            } else if !content.buffers.is_placeholder[index] {
                self.lose(place, "it could not be read, and only its URI is kept");
                absent.insert(index, self.push(List::Buffers, buffer));
            }
        }
        absent
    }

    /// Gives each buffer view its blob.
    pub fn take_data(
        &mut self,
        content: &Content,
        views: &mut [Value],
        absent: &HashMap<usize, usize>,
    ) {
        for (index, view) in views.iter_mut().enumerate() {
            let compression = MESHOPT.into_iter().find(|name| view["extensions"][name].is_object());
            let mut take = |window: &mut Value, compression: Option<&'static str>| {
                let number = |key| window[key].as_u64();
                let (start, buffer) =
                    (number("byteOffset").unwrap_or(0), json::as_index(&window["buffer"]));
                let bytes = buffer.zip(number("byteLength")).and_then(|(buffer, length)| {
                    content.buffers.window(index, buffer, start, length).ok()
                });
                let blob = match (bytes, compression, buffer.and_then(|it| absent.get(&it))) {
                    (Some(bytes), ..) => Blob::Data(bytes, start),
                    (None, Some(name), _) => Blob::Placeholder(name),
                    (None, None, Some(&buffer)) => Blob::Absent(buffer),
                    (None, None, None) => {
                        self.lose(List::BufferViews.at(index), "it is not within a buffer");
                        Blob::Data(Bytes::from_static(&[0; 4]), 0)
                    }
                };
                window["buffer"] = self.push_blob(blob).into();
            };
            take(view, compression);
            compression.into_iter().for_each(|name| take(&mut view["extensions"][name], None));
            if view["byteStride"] == 0 {
                json::set(view, &["byteStride"], None);
            }
        }
    }

    /// Where an image's bytes go is decided last, unless its buffer view must keep its number.
    pub fn take_pictures(&mut self, content: &Content, images: &mut [Value], is_pinned: bool) {
        for (index, (json, image)) in images.iter_mut().zip(&content.images).enumerate() {
            let uri = json.as_object_mut().and_then(|members| members.remove("uri"));
            let uri = uri.as_ref().and_then(Value::as_str);
            let Some(image) = image else {
                self.lose(List::Images.at(index), "it is missing, and only its URI is kept");
                json::set(json, &["uri"], uri.map(Value::from));
                continue;
            };
            json["mimeType"] = image.media_type().into();
            if !(is_pinned && json.get("bufferView").is_some()) {
                let path = uri.filter(|uri| !uri.starts_with("data:")).map(percent_decode_str);
                let path = path.map(|path| path.decode_utf8_lossy());
                let file_name = path.and_then(|it| Some(it.rsplit(['/', '\\']).next()?.to_owned()));
                json::set(json, &["bufferView"], None);
                json["uri"] = self.push_picture(Picture { image: image.clone(), file_name });
            }
        }
    }
}
