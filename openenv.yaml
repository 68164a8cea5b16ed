spec_version: 1
name: curator-tui
port: 7860
validation:
  reward:
    # One step: from a time-out's penalty to a full score.
    range: [-0.3, 1.0]
    floor_margin: 1.0
  resources:
    cpu: 2
    memory_mb: 2048
    disk_mb: 1024
    episode_timeout_s: 600
  capabilities:
    verifier:
      kind: reward_channel
    declared_tools: [list_directory, read_file, search_and_replace, execute_pipeline, submit]
  types:
    tags: [data-curation, code]
