//! Decodes a buffer view under `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use optimesh::indexcodec::{decode_index_buffer, decode_index_sequence};
use optimesh::vertexcodec::decode_vertex_buffer;
use optimesh::vertexfilter::{
    decode_filter_color8, decode_filter_color16, decode_filter_exp, decode_filter_oct8,
    decode_filter_oct16, decode_filter_quat,
};

use crate::schema::Meshopt;

/// No stream is denser: it spends a byte on each four bytes of a block of 256 vertices.
const GREATEST_RATIO: u64 = 1024;
/// Numbers are filtered so many at a time. All filters take them in fours, or one by one.
const RUN: usize = 1024;

pub fn decode(meshopt: &Meshopt, packed: &[u8]) -> Result<Vec<u8>, String> {
    let damaged = || "its meshopt data is damaged".to_owned();
    let size = meshopt.count.checked_mul(meshopt.byte_stride);
    let size = size.filter(|&size| size <= packed.len() as u64 * GREATEST_RATIO);
    let size = size.and_then(|size| usize::try_from(size).ok()).ok_or_else(damaged)?;
    let (count, stride) = (meshopt.count as usize, meshopt.byte_stride as usize);
    let indices = |decode: fn(&mut [u32], &[u8]) -> _| {
        let mut indices = vec![0; count];
        Result::map_err(decode(&mut indices, packed), |_| damaged())?;
        Ok(indices.iter().flat_map(|index| index.to_le_bytes().into_iter().take(stride)).collect())
    };
    match (meshopt.mode.as_str(), meshopt.byte_stride) {
        ("TRIANGLES", 2 | 4) if count.is_multiple_of(3) => indices(decode_index_buffer),
        ("INDICES", 2 | 4) => indices(decode_index_sequence),
        ("ATTRIBUTES", 4..=256) if stride.is_multiple_of(4) => {
            let mut bytes = vec![0; size];
            decode_vertex_buffer(&mut bytes, count, stride, packed).map_err(|_| damaged())?;
            unfilter(&mut bytes, meshopt.filter.as_deref().unwrap_or("NONE"), stride)?;
            Ok(bytes)
        }
        (mode, _) => Err(format!("meshopt has no mode {mode:?} for {count} times {stride} bytes")),
    }
}

fn unfilter(bytes: &mut [u8], filter: &str, stride: usize) -> Result<(), String> {
    macro_rules! apply {
        ($filter:ident, $number:ty) => {
            in_runs(bytes, <$number>::from_le_bytes, $filter, <$number>::to_le_bytes)
        };
    }
    match (filter, stride) {
        ("NONE", _) => {}
        ("OCTAHEDRAL", 4) => apply!(decode_filter_oct8, i8),
        ("OCTAHEDRAL", 8) => apply!(decode_filter_oct16, i16),
        ("QUATERNION", 8) => apply!(decode_filter_quat, i16),
        ("EXPONENTIAL", _) => apply!(decode_filter_exp, u32),
        ("COLOR", 4) => apply!(decode_filter_color8, u8),
        ("COLOR", 8) => apply!(decode_filter_color16, u16),
        _ => return Err(format!("meshopt has no filter {filter:?} for {stride} bytes")),
    }
    Ok(())
}

fn in_runs<T: Copy, const SIZE: usize>(
    bytes: &mut [u8],
    read: impl Fn([u8; SIZE]) -> T,
    filter: fn(&mut [T]),
    write: impl Fn(T) -> [u8; SIZE],
) {
    let mut numbers = Vec::new();
    for run in bytes.as_chunks_mut().0.chunks_mut(RUN) {
        numbers.extend(run.iter().map(|&number| read(number)));
        filter(&mut numbers);
        run.iter_mut().zip(numbers.drain(..)).for_each(|(bytes, number)| *bytes = write(number));
    }
}
