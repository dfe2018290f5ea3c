using System;

namespace Mindgate
{
    /// <summary>Something or somebody that is here now. It needs only an id and a name.</summary>
    [Serializable]
    public sealed class Thing
    {
        /// <summary>What a command, or the character's gaze, calls it.</summary>
        public string id;
        public string name;
        public string[] aliases;
        public string kind;
        public string description;
        public Property[] properties;

        /// <summary>The player points at it.</summary>
        public bool focus;
    }

    /// <summary>Such as "price" and "40 gold".</summary>
    [Serializable]
    public sealed class Property
    {
        public string name;
        public string value;
    }
}
