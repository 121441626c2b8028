"""The Faker providers that a recipe may name. Each takes no argument, gives a text and does not read the clock."""

# Those whose values tell one thing from another, and so should seldom repeat.
IDENTIFIERS = tuple(
    """
    ascii_company_email bban ean13 ean8 email iban ipv4 ipv6 isbn10 isbn13 license_plate mac_address md5 phone_number
    safe_email sha1 sha256 user_name uuid4
    """.split()  # noqa: SIM905
)
_OTHERS = """
    address bs building_number catch_phrase city color_name company country country_code credit_card_provider
    currency_code currency_name domain_name file_extension file_name first_name first_name_female first_name_male
    hex_color hostname job language_code language_name last_name mime_type name name_female name_male paragraph
    postcode sentence slug street_address street_name swift text timezone uri url word
    """.split()  # noqa: SIM905
PROVIDERS = tuple(sorted((*IDENTIFIERS, *_OTHERS)))
