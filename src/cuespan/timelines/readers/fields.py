"""The fields of a table of posts, and the headers that people give them."""

from cuespan.files.tables import Schema

# Within a field, an earlier group wins over a later one.
SYNONYMS: dict[str, list[list[str]]] = {
    "user_id": [
        ["user", "author", "username", "participant_id", "subject_id", "writer_id", "person_id"],
        ["author_id", "author_name", "screen_name", "participant", "writer", "person", "uid"],
    ],
    "timestamp": [
        ["created_utc"],
        ["datetime", "created_at", "posted_at", "timestamp_utc", "date_utc", "published_at"],
        ["date", "post_date", "date_posted", "date_created", "created_date"],
        ["created", "posted", "created_time", "ts", "epoch"],
    ],
    "text": [
        ["body", "content", "selftext", "post_text", "post_body", "post_content", "full_text"],
        ["post", "message", "tweet", "entry"],
        ["comment", "posts"],
    ],
    "timeline_id": [["timeline"]],
    "post_id": [["text_id", "message_id", "tweet_id", "entry_id", "comment_id"], ["id"]],
    "title": [["post_title"]],
    "subreddit": [["community", "forum"]],
    "label": [["gold_label", "gold", "moc", "post_label"], ["labels", "class", "raw_label"]],
    "risk_level": [["risk", "risk_label", "suicide_risk"]],
    "time": [["time_of_day"]],
    "post_index": [],
    "switch": [],
    "escalation": [],
    "part": [["split"]],
    "fold": [["cv_fold"], ["fold_id"], ["kfold"]],
    "speaker": [["interlocutor"]],
}
SCHEMA = Schema(SYNONYMS)
