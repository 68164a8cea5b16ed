"""Short phrases that several screens use."""

OUTCOMES = {
    "submitted": "submitted",
    "out_of_steps": "out of steps",
    "out_of_time": "out of time",
    "gave_up": "gave up",
    "error": "error",
}


def clock(seconds: float) -> str:
    minutes, rest = divmod(int(seconds), 60)
    return (
        f"{minutes // 60}:{minutes % 60:02}:{rest:02}" if minutes >= 60 else f"{minutes}:{rest:02}"
    )


def signed(reward: float) -> str:
    return f"{reward:+.2f}" if round(reward, 2) else "0"
