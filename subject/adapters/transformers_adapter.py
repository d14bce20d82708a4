"""Hugging Face transformers as an esmark subject."""

import esmark_protocol


def _load(settings: esmark_protocol.Settings) -> esmark_protocol.Subject:
    esmark_protocol.require("torch", "transformers")

    import esmark_subject
    import esmark_transformers

    return esmark_subject.Subject(settings, esmark_transformers.Runtime)


if __name__ == "__main__":
    esmark_protocol.keep_compiled_code_here()
    esmark_protocol.serve(_load)
