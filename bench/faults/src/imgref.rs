use ::imgref::Img;

#[test]
fn the_pixel_iterator_hints_at_its_exact_length() {
    let image = Img::new(vec![0_u8; 4], 2, 2);
    assert_eq!(image.pixels().size_hint(), (4, Some(4)));
}
