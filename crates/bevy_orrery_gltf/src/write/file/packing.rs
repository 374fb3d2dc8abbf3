//! Puts runs of bytes one after another, with no copy.

use bytes::Bytes;

/// That of the largest numbers that an extension keeps in a buffer.
const ALIGNMENT: u64 = 8;

/// One buffer. Its length is a multiple of [`ALIGNMENT`].
#[derive(Default)]
pub struct Packed {
    /// Where each run is in it.
    pub offsets: Vec<u64>,
    pub pieces: Vec<Bytes>,
    pub length: u64,
}

impl Packed {
    /// Each run comes with the offset that it had, whose remainder by [`ALIGNMENT`] it keeps. Runs that overlap
    /// in memory, as buffer views may, overlap in the result too.
    pub fn new<'a>(runs: impl Iterator<Item = (&'a Bytes, u64)>) -> Self {
        let runs: Vec<_> = runs.collect();
        let start = |run: usize| runs[run].0.as_ptr().addr();
        let end = |run: usize| start(run) + runs[run].0.len();
        let mut by_address: Vec<_> = (0..runs.len()).collect();
        by_address.sort_by_key(|&run| start(run));
        let mut reach = 0;
        let mut clusters: Vec<_> = by_address
            .chunk_by(|&earlier, &later| {
                reach = reach.max(end(earlier));
                start(later) < reach
            })
            .collect();
        // So that addresses have no say in the result.
        clusters.sort_by_cached_key(|cluster| cluster.iter().min().copied());

        let mut packed = Self { offsets: vec![0; runs.len()], ..Self::default() };
        for cluster in clusters {
            packed.pad_to(runs[cluster[0]].1 % ALIGNMENT);
            let (offset, first) = (packed.length, start(cluster[0]));
            let mut written = first;
            for &run in cluster {
                packed.offsets[run] = offset + (start(run) - first) as u64;
                if end(run) > written {
                    packed.push(runs[run].0.slice(written - start(run)..));
                    written = end(run);
                }
            }
        }
        packed.pad_to(0);
        packed
    }

    fn pad_to(&mut self, remainder: u64) {
        let padding = remainder.wrapping_sub(self.length) % ALIGNMENT;
        if padding > 0 {
            self.push(Bytes::from_static(&[0; ALIGNMENT as usize]).slice(..padding as usize));
        }
    }

    fn push(&mut self, piece: Bytes) {
        self.length += piece.len() as u64;
        self.pieces.push(piece);
    }
}
