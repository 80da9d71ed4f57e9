# One server for all the models in models.config. It has no authentication: keep the ports local.
# The image is built for amd64 only. An Arm machine must emulate it, which may fail.
services:
  serving:
    image: tensorflow/serving:2.21.0
    platform: linux/amd64
    ports:
    - 127.0.0.1:8500:8500
    - 127.0.0.1:8501:8501
    volumes:
    - .:/models:ro
    command:
    - --model_config_file=/models/models.config
    - --model_config_file_poll_wait_seconds=10
    - --allow_version_labels_for_unavailable_models=true
    - --enable_batching
    - --batching_parameters_file=/models/batching.config
    - --rest_api_timeout_in_ms=60000
    restart: unless-stopped
