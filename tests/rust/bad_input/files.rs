//! Scenarios for picture files: the fixtures with bytes changed, and whatever a fuzzer makes of them.

use std::sync::LazyLock;

use tensorprep::stream::{DecodeMode, ImageDecoder};
use tensorprep::*;

use super::draw::{BoundsChecked, Draw, MAX_BYTES};

static FILES: LazyLock<Vec<&[u8]>> = LazyLock::new(|| {
    let fixture: serde_json::Value = serde_json::from_str(include_str!("../../fixtures/pictures.json")).unwrap();
    let bytes = include_bytes!("../../fixtures/pictures.bin");
    let file = |case: &serde_json::Value| {
        Some(&bytes[case["start"].as_u64()? as usize..][..case["length"].as_u64()? as usize])
    };
    fixture["cases"].as_array().unwrap().iter().filter_map(file).filter(|file| file.len() < 10_000).collect()
});

pub fn changed_files(draw: &mut Draw) -> Result<()> {
    let mut file = draw.pick(&FILES).to_vec();
    for _ in 0..draw.integer(0, 4) {
        // Headers are short, and hold most of what can go wrong.
        let last = draw.pick(&[60, 200, usize::MAX]).min(file.len() - 1);
        let (at, byte) = (draw.integer(0, last), draw.integer(0, 255) as u8);
        match draw.integer(0, 9) {
            0 => file.truncate(at + 1),
            1 => file.insert(at, byte),
            2..5 => file[at] = draw.pick(&[0, 1, 0x7f, 0x80, 0xff]),
            _ => file[at] = byte,
        }
    }
    decode(draw, file)
}

pub fn decode(draw: &mut Draw, file: Vec<u8>) -> Result<()> {
    let mut decoder = ImageDecoder::open("file", BoundsChecked(file), draw.variant::<DecodeMode>())?;
    let bytes = decoder.dims().iter().product::<usize>() * decoder.dtype().size();
    if bytes > MAX_BYTES {
        return Ok(());
    }
    if draw.flag() {
        let mut output = draw.buffer(bytes);
        while !decoder.read_planes(&mut output)? {}
        return Ok(());
    }
    for _ in 0..2 {
        let rect = draw.rect(decoder.size());
        let mut output = draw.buffer(rect.width.saturating_mul(rect.height).saturating_mul(4));
        while !decoder.read_rgba(rect, &mut output)? {}
    }
    while !decoder.check_rest()? {}
    Ok(())
}
