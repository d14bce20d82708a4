"""OpenVINO as an esmark subject."""

import esmark_protocol


def _load(settings: esmark_protocol.Settings) -> esmark_protocol.Subject:
    esmark_protocol.require("torch", "transformers", "openvino")

    import esmark_openvino
    import esmark_subject

    return esmark_subject.Subject(settings, esmark_openvino.Runtime)


if __name__ == "__main__":
    esmark_protocol.serve(_load)
