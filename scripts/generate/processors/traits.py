"""The traits of transformers' processors that must be read from their source, as `pkg-template/configs/traits.ts`
types.

One class is listed for each distinct implementation. Any other with the same code gets the same traits, and the rest
are refused.
"""

import transformers

Traits = dict[str, object]

FLOATS = {"like": "torch-f32"}
NO_ANTIALIAS = {"antialias": False}
MASKED = {"extraOutputs": ["pixel_mask"]}
DETR = {"sizeRule": "detr", "extraKeys": ["pad_and_return_pixel_mask"], "defaults": {"max_size": 1333}, **MASKED}
MASKFORMER = {"sizeRule": "maskformer", "extraKeys": ["max_size"], "fixed": {"do_pad": True}, **MASKED}
SIZED = {"padRule": "batch", "extraOutputs": ["image_sizes"]}
PIXEL_LIMIT_KEYS = {"extraKeys": ["min_pixels", "max_pixels"]}
LEGACY = {"sizeRule": "edge", "defaults": {"default_to_square": False}}
BICUBIC = {"fixed": {"resample": 3}}
TRAINING_ONLY = "it is for training"
# Gemma 3's outer class turns pan and scan off unless its call asks for it, and only it has these defaults. So in a
# config they can only stand for the arguments of that call.
PAN_AND_SCAN = {key: value for key, value in transformers.Gemma3Processor.images_kwargs.items() if "pan_and" in key}


def family(name: str, variant: str | None = None, **traits: object) -> Traits:
    return {"family": name, **({"variant": variant} if variant else {}), **traits}


def grid(variant: str, **traits: object) -> Traits:
    return family("grid", variant, **traits)


IMAGES: dict[str, Traits] = {
    # One Spec.
    "Apertus1p5": {"sizeRule": "area", **SIZED},
    "Beit": {},
    "BridgeTower": {"sizeRule": "vilt", "padRule": "batch", "variant": "bridgetower", **MASKED},
    "CLIP": {"extraKeys": ["use_square_size"]},
    "ConvNext": {"sizeRule": "convnext"},
    "DepthPro": {"convention": FLOATS | NO_ANTIALIAS},
    "Detr": DETR,
    "DINOv3ViT": {"convention": FLOATS},
    "CHMv2": {"sizeRule": "dpt", "padRule": "dpt"},
    "DPT": {"sizeRule": "dpt", "padRule": "dpt"},
    "EfficientNet": {},
    "Emu3": {"sizeRule": "area", "fixed": {"do_pad": True}, **SIZED},
    "Flava": {"unsupportedFlags": {"return_image_mask": TRAINING_ONLY, "return_codebook_pixels": TRAINING_ONLY}},
    "GLPN": {"sizeRule": "glpn"},
    "Idefics": {"defaults": {"image_size": None}},
    "Janus": {"sizeRule": "janus", "padRule": "janus"},
    "DeepseekVL": {"sizeRule": "janus", "padRule": "janus"},
    "Levit": {"sizeRule": "levit"},
    "Mask2Former": MASKFORMER,
    "MaskFormer": MASKFORMER,
    "MobileNetV2": {},
    "MobileViT": {"flipsChannels": "before"},
    "OwlViT": {"extraKeys": ["rescale"]},
    "Pixtral": {"sizeRule": "pixtral", "unsupportedFlags": {"do_center_crop": "its backends then disagree"}, **SIZED},
    "PoolFormer": {"sizeRule": "poolformer"},
    "PPDocLayoutV2": {"convention": NO_ANTIALIAS},
    "PPLCNet": {"sizeRule": "pplcnet", "flipsChannels": "after"},
    "PromptDepthAnything": {"sizeRule": "dpt", "padRule": "dpt", "variant": "prompt-depth"},
    "RfDetr": {**DETR, "convention": FLOATS | NO_ANTIALIAS},
    "RTDetr": {"sizeRule": "detr", **MASKED},
    "Sam": {"sizeRule": "sam", "extraOutputs": ["original_sizes", "reshaped_input_sizes"]},
    "Sam2": {"extraOutputs": ["original_sizes"]},
    "Sapiens2": {"sizeRule": "sapiens2", "padRule": "none"},
    "Segformer": {},
    "SegGpt": {},
    "Swin2SR": {"padRule": "swin2sr"},
    "TextNet": {"sizeRule": "textnet"},
    "VideoLlava": {**LEGACY, "pixelsKey": "pixel_values_images"},
    "VideoMAE": {"isClip": True},
    "Vilt": {"sizeRule": "vilt", "padRule": "batch", **MASKED},
    "ViT": {},
    "Vivit": {"isClip": True, **LEGACY},
    "Yolos": {**DETR, "sizeRule": "yolos"},
    # A step of their own, around one Spec.
    "DeepseekVLHybrid": family("twoSizes", sizeRule="janus", padRule="janus"),
    "Llava": family("squareFirst", "llava", familyIf=["do_pad"], padRule="none"),
    "Owlv2": family("squareFirst", "owlv2", extraKeys=["rescale"], padRule="none"),
    "ZoeDepth": family("zoeDepth", convention=FLOATS | NO_ANTIALIAS | {"alignCorners": True}),
    "Perceiver": family("perceiver"),
    "Gemma3": family("panAndScan", familyIf=["do_pan_and_scan"], extraOutputs=["num_crops"], defaults=PAN_AND_SCAN),
    "Eomt": family("eomt", familyIf=["do_split_image", "do_pad"], padRule="none"),
    "Idefics2": family("idefics2", padRule="batch"),
    "Donut": family("documents", "donut"),
    "Nougat": family("documents", "nougat"),
    "PPOCRV5ServerDet": family("textDetection", convention=FLOATS, flipsChannels="after"),
    "PPOCRV5ServerRec": family("textLines", convention=FLOATS),
    "PPOCRV6SmallRec": family("textLines", convention=NO_ANTIALIAS, flipsChannels="before"),
    "Tvp": family("tvp", flipsChannels="after", isClip=True),
    "SuperPoint": family("keypoints", familyIf=["do_grayscale"]),
    "SuperGlue": family("keypoints", "pairs"),
    "VitMatte": family("matting", padRule="vitmatte"),
    "VitPose": family("pose"),
    # `smart_resize` or a similar rule, then patches.
    "Qwen2VL": grid("qwen2", **PIXEL_LIMIT_KEYS),
    "MiniMaxM3VL": grid("qwen2", **PIXEL_LIMIT_KEYS),
    "Ernie4_5_VLMoe": grid("qwen2"),
    "Ernie4_5_VL_Moe": grid("qwen2"),
    "VideoLlama3": grid("videoLlama3", **PIXEL_LIMIT_KEYS),
    "HunYuanVL": grid("hunyuan", **PIXEL_LIMIT_KEYS, **BICUBIC),
    "PaddleOCRVL": grid("paddle", **PIXEL_LIMIT_KEYS),
    "GlmImage": grid("glmImage", **PIXEL_LIMIT_KEYS),
    "Glm4v": grid("qwen3"),
    "Glmga": grid("qwen3"),
    "Glm5Next": grid("glm5"),
    "Cosmos3Edge": grid("cosmos"),
    "Ovis2_5": grid("ovis"),
    "Kimi_K25": grid("kimi"),
    "NeoMME": grid("neomme"),
    "Siglip2": family("siglip2"),
    "Gemma4": family("gemma4"),
    "Gemma4Unified": family("gemma4", "pooled"),
    "Lfm2Vl": family("lfm2"),
    # Tiles, and mostly a thumbnail.
    "Idefics3": family("idefics3"),
    "UltraVBert": family("idefics3"),
    "LlavaNext": family("llavaNext", padRule="none"),
    "LlavaOnevision": family("llavaNext", "onevision", padRule="none"),
    "Aria": family("aria"),
    "Mllama": family("mllama"),
    "GotOcr2": family("tiles", "got", familyIf=["crop_to_patches"], extraOutputs=["num_patches"]),
    "Cohere2Vision": family("tiles", "cohere", familyIf=["crop_to_patches"], extraOutputs=["num_patches"]),
    "Ovis2": family("tiles", "ovis", familyIf=["crop_to_patches"], extraOutputs=["grids"]),
    "GraniteDocling": family("tiles", "granite"),
    "DeepseekOcr2": family("localAndGlobal"),
    "UnlimitedOcr": family("localAndGlobal", "unlimited"),
}

CLIP = {"isClip": True, "pixelsKey": "pixel_values_videos"}
COMPRESSION = {"use_token_compression": "its mask is not reproduced"}

VIDEOS: dict[str, Traits] = {
    "LlavaOnevision": CLIP,
    "InstructBlipVideo": {"isClip": True},
    "InternVL": {**CLIP, "sampler": "internVl"},
    "PeVideo": {**CLIP, "sampler": "peVideo"},
    "Sam2Video": {
        "isClip": True,
        "pixelsKey": "pixel_values_videos",
        "extraOutputs": ["original_sizes", "reshaped_input_sizes"],
    },
    "VideoMAE": {"isClip": True},
    "Videomt": CLIP,
    "Vivit": {"isClip": True, "defaults": {"offset": True}, "fixed": {"offset": True}},
    "VJEPA2": {**CLIP, "sizeRule": "vjepa2"},
    "SmolVLM": family("smolVlmVideo", sampler="smolVlm"),
    "Qwen2VL": grid("qwen2", sampler="qwen2", **PIXEL_LIMIT_KEYS),
    "VideoLlama3": grid("videoLlama3", sampler="qwen2", unsupportedFlags=COMPRESSION, **PIXEL_LIMIT_KEYS),
    "MiniMaxM3VL": grid("qwen2"),
    "Qwen3VL": grid("qwen3", sampler="qwen3"),
    "CohereCompass": grid("qwen3", sampler="qwen3"),
    "Cosmos3Edge": grid("cosmos", sampler="qwen3"),
    "HYV4VL": grid("hunyuan", sampler="qwen3"),
    "Glm4v": grid("qwen3", sampler="glm4v"),
    "Glm46V": grid("qwen3", sampler="glm46v"),
    "Glmga": grid("qwen3", sampler="glmga"),
    "Glm5Next": grid("glm5", sampler="glm5"),
    "Ovis2_5": grid("ovis"),
    "Kimi_K25": grid("kimi"),
    "Gemma4": family("gemma4"),
    "Gemma4Unified": family("gemma4", "pooled"),
    "EmbeddingGemma2": family("gemma4", sampler="embeddingGemma"),
}

TRAITS = {f"{name}ImageProcessor": traits for name, traits in IMAGES.items()} | {
    f"{name}VideoProcessor": traits for name, traits in VIDEOS.items()
}

WINDOWS = {"refusesAudio": "that class cuts a sound into windows of 30 seconds, where a spec would keep the first"}

# The outer classes, as `pkg-template/configs/outer-traits.ts` types. `outer.py` measures the rest by calling them.
OUTER: dict[str, Traits] = {
    "AudioFlamingo3Processor": WINDOWS,
    "GlmAsrProcessor": WINDOWS,
    "MusicFlamingoProcessor": WINDOWS,
    "VoxtralProcessor": WINDOWS,
    "VoxtralRealtimeProcessor": {"refusesAudio": "that class pads a sound by the rules of its tokenizer"},
}
# Kwargs of an outer class that the config overrides, unlike all others.
OVERRIDDEN_BY_CONFIG = {"Gemma3Processor": PAN_AND_SCAN}
# These cannot be called without a model, another library or more arguments. Their source forwards the default kwargs
# that they declare, and nothing else.
NOT_CALLABLE = {
    "CohereAsrProcessor",
    "DiaProcessor",
    "FuyuProcessor",
    "HiggsAudioV2Processor",
    "MarkupLMProcessor",
    "NemotronH_Omni_Reasoning_V3Processor",
    "OneFormerProcessor",
    "PocketTTSProcessor",
    "Sam2VideoProcessor",
    "Sam3TrackerVideoProcessor",
    "Sam3VideoProcessor",
    "VisionTextDualEncoderProcessor",
    "Wav2Vec2ProcessorWithLM",
}
